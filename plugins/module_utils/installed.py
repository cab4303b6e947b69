"""Running a request in the copy of the library that the host keeps, under its digest, in Roost's Python environment."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import RoostError

_START = "import sys; sys.path[0] = sys.argv[1]; from roost.api import main; main()"


def ask(request: dict[str, Any], digest: str, archive: str | None = None) -> dict[str, Any]:
    """Return the response of `api.handle`, or ask for the library, which then comes as the zip file `archive`.

    In check mode, and where the account has no environment of its own, it runs from that file and is not kept.
    """
    environment = Path(request["options"]["home"], ".roost/python")
    python, copy = environment / "bin/python", environment / "roost" / digest
    is_provisioned = os.path.exists(python)
    if request["operation"] == "all_stages" and not is_provisioned:
        return {"answers": []}
    if archive and is_provisioned and not request["dry_run"] and environment.stat().st_uid == os.geteuid():
        with suppress(OSError):  # the disk may be full, or another run may have been quicker
            copy.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=copy.parent) as scratch, zipfile.ZipFile(archive) as opened:
                opened.extractall(Path(scratch, digest))
                Path(scratch, digest).rename(copy)
    if not (library := copy if os.path.exists(copy / "roost/api.py") else archive):
        return {"needs_library": True}
    return run(request, python if is_provisioned else sys.executable, library)


def run(request: dict[str, Any], python: str | Path, library: str | Path, **process: Any) -> dict[str, Any]:
    """Start `api.main` in a process of its own."""
    argv = [python, *["-B"] * request["dry_run"], "-c", _START, library]
    done = subprocess.run(argv, input=json.dumps(request).encode(), capture_output=True, check=False, **process)
    if done.returncode:
        printed = done.stderr.decode(errors="replace")
        raise RoostError(f"Roost's process on this host ended with status {done.returncode}.\n{printed}".strip())
    return dict(json.loads(done.stdout))
