"""Getting MathWorks' installer, running it in a scratch folder, and checking what it made."""

import os
import re
from pathlib import Path

from ..apps import installations
from ..commands import capture, run
from ..disk import text_if_any
from ..errors import RoostError, listing
from ..spec import releases
from ..spec.runtimes import Runtime
from .downloads import check_checksum, download, public

MATHWORKS = "https://ssd.mathworks.com/supportfiles/downloads"
_FAILURE = re.compile(r"Exiting with status -\d|End - Unsuccessful|Error: Unable to write to|Installation failed")


def source_of(runtime: Runtime, mirror: str) -> str:
    base, mark, query = (mirror or MATHWORKS).partition("?")
    path = releases.download_path(str(runtime.release), runtime.update or 0)
    return runtime.installer or f"{base.rstrip('/')}/{path}{mark}{query}"


def make_tree(runtime: Runtime, source: str, scratch: Path) -> Path:
    """Return a whole tree of the runtime's release and update, somewhere in `scratch`."""
    _unpack(runtime, source, scratch)
    status, said = _run_installer(str(runtime.release), scratch)
    made = [installations.inspect(path) for path in sorted(scratch.glob("destination/*"))]
    tree = next((tree for tree in made if tree.release), None)
    where = f"roost_runtimes.{runtime.name}"

    if tree and not tree.matches(runtime):
        raise RoostError(
            f"{where}: expected {releases.title(runtime.release, runtime.update)}, but {public(source)} holds "
            f"{tree.title}. Nothing was installed. Correct the entry's release, update or installer."
        )
    if tree and not (tree.missing or status or _FAILURE.search(said)):
        return tree.root
    found = "no tree" if not tree else f"a tree without {listing(tree.missing)}" if tree.missing else "a failed install"
    last_lines = "\n".join(said.strip().splitlines()[-12:]) or "(nothing)"
    raise RoostError(
        f"{where}: expected a whole MATLAB Runtime from {public(source)}, found {found} after the installer exited "
        f"with {status}. Nothing was installed. Check the free space, the zip's release, and that this host has the "
        f"packages of the role runtime_libraries. The installer said:\n{last_lines}"
    )


def _unpack(runtime: Runtime, source: str, scratch: Path) -> None:
    where = f"roost_runtimes.{runtime.name}"
    downloaded = scratch / "installer.zip"
    archive = Path(source) if source.startswith("/") else downloaded
    if archive == downloaded:
        download(source, archive, f"Check {where}.update, or set {where}.installer or roost_runtime_mirror.")
    check_checksum(archive, source, runtime.checksum, f"{where}.checksum")
    # Python's zipfile would lose the links and modes that the installer needs.
    run("unzip", "-q", archive, "-d", scratch / "installer", purpose=f"unpack {public(source)} ({where}.installer)")
    downloaded.unlink(missing_ok=True)
    if not os.access(scratch / "installer/install", os.X_OK):
        raise RoostError(
            f"{where}.installer: expected a program `install` at the top of {public(source)}, found none that may run. "
            "It must be the zip for Linux (glnxa64), and the prefix must not be mounted noexec."
        )


def _run_installer(release: str, scratch: Path) -> tuple[int, str]:
    """Return its exit status, and all that it printed and logged."""
    answers = {"agreeToLicense": "yes", "destinationFolder": str(scratch / "destination")}
    if release < "R2024a":
        arguments = [word for key, value in {**answers, "mode": "silent"}.items() for word in (f"-{key}", value)]
    else:
        (scratch / "answers.txt").write_text("".join(f"{key}={value}\n" for key, value in answers.items()), "utf-8")
        arguments = ["-inputFile", str(scratch / "answers.txt")]
    log = scratch / "installer.log"
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}  # or it may open a window
    folder = scratch / "installer"
    done = capture(folder / "install", *arguments, "-outputFile", log, cwd=folder, env=environment)
    return done.returncode, text_if_any(log) + done.stdout + done.stderr
