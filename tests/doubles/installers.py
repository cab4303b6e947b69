"""The Runtime's installer zip, and a mirror of MathWorks' downloads on loopback."""

import base64
import hashlib
import json
import shutil
import stat
import tempfile
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .trees import HERE, directory_of, make_runtime

FAULTS = {
    "nothing": "exits 0, and installs nothing",
    "half": "exits 0, with the Runtime's library missing",
    "unsuccessful": "exits 0 with a tree that looks whole, and logs its failure",
    "crash": "exits 1 with a tree that looks whole",
    "hang": "installs half, writes its process id to `installer.pid` in the destination, and waits to be killed",
    "private": "installs a tree that only its owner may read",
}


def make_installer(path, release="R2025b", update=0, fault=None, octave=None):
    """Write the zip, and return its checksum. As in the real one, `install` needs its links and execute bits."""
    assert fault is None or fault in FAULTS
    with tempfile.TemporaryDirectory() as scratch:
        tree = make_runtime(Path(scratch, "tree"), release, update, octave)
        payload = Path(shutil.make_archive(f"{scratch}/tree", "tar", tree)).read_bytes()
    facts = {"release": release, "directory": directory_of(release), "fault": fault}
    program = "#!/usr/bin/python3 -I\n" + (HERE / "installer_program.py").read_text()
    members = {
        "install": ('#!/bin/sh\nexec "${0%/*}/bin/glnxa64/install_unix" "$@"\n', stat.S_IFREG | 0o755),
        "bin/glnxa64/install_unix": ("install_unix.1", stat.S_IFLNK | 0o777),
        "bin/glnxa64/install_unix.1": (program, stat.S_IFREG | 0o755),
        "archives/tree.tar": (payload, stat.S_IFREG | 0o444),
        "archives/facts.json": (json.dumps(facts), stat.S_IFREG | 0o444),
        "matlabruntime_license_agreement.pdf": ("Terms", stat.S_IFREG | 0o444),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, (contents, mode) in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = mode << 16
            archive.writestr(member, contents, zipfile.ZIP_DEFLATED)
    return f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"


@dataclass
class Mirror:
    """Give `url`, or `folder` itself, as roost_runtime_mirror."""

    folder: Path
    url: str = ""
    cut: bool = False  # hang up halfway through each file
    credentials: str | None = None  # demand this user:password
    downloads: list = field(default_factory=list)

    def path(self, release, update=0):
        if release <= "R2018b":
            below = f"deployment_files/{release}/installers/glnxa64/MCR_{release}_glnxa64_installer.zip"
        else:
            name = "_".join(["MATLAB_Runtime", release, *([f"Update_{update}"] if update else []), "glnxa64.zip"])
            below = f"Release/{update}/deployment_files/installer/complete/glnxa64/{name}"
        return self.folder / release / below

    def publish(self, release="R2025b", update=0, *, fault=None, holds=None, octave=None):
        """Return the checksum. `holds` is the release and update that the zip really installs, if those differ."""
        return make_installer(self.path(release, update), *(holds or (release, update)), fault, octave)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server.mirror
        path = mirror.folder / self.path.partition("?")[0].lstrip("/")
        offered = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        if mirror.credentials and offered != mirror.credentials:
            self._answer(401, b"", {"WWW-Authenticate": 'Basic realm="mirror"'})
        elif not path.is_file():
            self.send_error(404)
        else:
            mirror.downloads.append(self.path)
            self._answer(200, path.read_bytes(), {})

    def _answer(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if self.server.mirror.cut else body)

    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """An empty Mirror, for as long as the block lasts."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.mirror = Mirror(folder, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server.mirror
        finally:
            server.shutdown()
