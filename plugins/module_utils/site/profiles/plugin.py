"""Getting MathWorks' plugin scripts, whose licence keeps them out of this collection."""

from __future__ import annotations

import hashlib
import io
import json
import re
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ...disk import write_file
from ...errors import RoostError
from ...schedulers.parallel_server import Plugin
from ..downloads import download, public

Files = dict[str, bytes]

HOOK = "private/getCommonSubmitArgs.m"  # which both plugins call at each submission
_REMEDY = "Set cluster_profile_plugin to a copy of the plugin's folder on this host, or to a mirror of its archive."


def local_copy(folder: Path) -> Files:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    names = (path.relative_to(folder) for path in paths)
    return {str(name): (folder / name).read_bytes() for name in names if not name.parts[0].startswith(".")}


def pinned(plugin: Plugin, address: str, cache: Path, *, dry_run: bool) -> Files | None:
    """None if it would have to be downloaded, in a dry run."""
    if cache.exists() and digest_of(files := _unpacked(cache.read_bytes())) == plugin.digest:
        return files
    if dry_run:
        return None
    with tempfile.NamedTemporaryFile() as copy:
        download(address, Path(copy.name), _REMEDY)
        archive = Path(copy.name).read_bytes()
    if digest_of(files := _unpacked(archive)) != plugin.digest:
        raise RoostError(f"{public(address)}: expected the files of {plugin.archive}, found others. {_REMEDY}")
    write_file(cache, archive)
    return files


def hooked(files: Files, own: Mapping[str, bytes]) -> Files:
    """The plugin's function gets another name, and Roost's takes its place and calls it."""
    renamed, found = re.subn(rb"(?m)^(function\b.*)getCommonSubmitArgs", rb"\1pluginSubmitArgs", files.get(HOOK, b""))
    if not found or "private/pluginSubmitArgs.m" in files:
        raise RoostError(f"cluster_profile_plugin: expected MathWorks' own {HOOK}, found none. {_REMEDY}")
    return {**files, "private/pluginSubmitArgs.m": renamed, **{f"private/{name}": code for name, code in own.items()}}


def _unpacked(archive: bytes) -> Files:
    try:
        with tarfile.open(fileobj=io.BytesIO(archive)) as opened:
            streams = ((member.name, opened.extractfile(member)) for member in opened if member.isfile())
            return {name.partition("/")[2]: stream.read() for name, stream in streams if stream}
    except (tarfile.TarError, EOFError):
        return {}


def digest_of(files: Files) -> str:
    each = {name: hashlib.sha256(contents).hexdigest() for name, contents in files.items()}
    return hashlib.sha256(json.dumps(each, sort_keys=True).encode()).hexdigest()
