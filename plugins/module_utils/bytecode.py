"""Ansible sends the library as a zip of sources, and compiling those is most of what a poll costs."""

from __future__ import annotations

import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from .disk import digest


def import_from_a_copy(copies: Path, *, dry_run: bool) -> None:
    """What is imported from now on comes from an unpacked copy, beside which Python keeps what it compiles."""
    package = sys.modules[__name__.rpartition(".")[0]]
    archive, inside = getattr(package.__loader__, "archive", None), package.__name__.replace(".", "/")
    if archive is None:
        return
    with suppress(OSError), zipfile.ZipFile(archive) as payload:  # on a full disk, the zip will do
        members = [member for member in payload.infolist() if member.filename.startswith(f"{inside}/")]
        copy = copies / digest(sorted((member.filename, member.CRC, member.file_size) for member in members))
        if not (copy.exists() or dry_run):
            copies.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=copies) as scratch:
                payload.extractall(scratch, members)
                Path(scratch, inside).rename(copy)
        if copy.exists():
            package.__path__.insert(0, str(copy))
