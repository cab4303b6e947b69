"""`roost_keep_reports`: the copy of the reports that outlives the controller's disk."""

from __future__ import annotations

import tarfile
from pathlib import Path

from ..disk import replacing
from ..errors import RoostError
from ..spec import fields


def keep_reports(archive: str, folder: Path, *, dry_run: bool) -> bool:
    """Unpack the files that differ, and return whether any did."""
    changed = False
    try:
        with tarfile.open(archive) as bundle:
            for member in filter(tarfile.TarInfo.isfile, bundle):
                target = folder.joinpath(*(fields.name(part, archive) for part in member.name.split("/")))
                source = bundle.extractfile(member)
                contents = source.read() if source else b""
                if not target.is_file() or target.read_bytes() != contents:
                    changed = True
                    if not dry_run:
                        with replacing(target) as stream:
                            stream.write(contents)
    except tarfile.TarError as error:
        raise RoostError(f"archive: expected a tar file at {archive}, found: {error}") from error
    return changed
