"""The library as a host is sent it: the package `roost` in a zip file, named by its digest."""

from __future__ import annotations

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path


@cache
def _files() -> dict[str, bytes]:
    top = str(Path(__file__).resolve().parents[1] / "module_utils")
    files: dict[str, bytes] = {}
    for folder, _folders, names in sorted(os.walk(top)):
        package = "roost" + folder.removeprefix(top)
        for name in sorted(name for name in names if name.endswith(".py")):
            files.setdefault(f"{package}/__init__.py", b"")
            with open(f"{folder}/{name}", "rb") as stream:
                files[f"{package}/{name}"] = stream.read()
    return files


@cache
def digest() -> str:
    return hashlib.sha256(b"\0".join(name.encode() + b"\0" + code for name, code in _files().items())).hexdigest()[:16]


@contextmanager
def archive() -> Iterator[str]:
    with tempfile.NamedTemporaryFile(suffix=".zip") as file:
        with zipfile.ZipFile(file.name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
            for name, code in _files().items():
                packed.writestr(name, code)
        yield file.name
