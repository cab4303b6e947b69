"""A project's files: listed on the controller, and kept by content on the submit host."""

from __future__ import annotations

import hashlib
import os
import tarfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .disk import file_digest, replacing
from .errors import RoostError

# Not part of an app, wherever they lie: Roost's own files, and what editors and file managers leave.
_LITTER = (".*", "*~", "*.asv", "#*#", "Thumbs.db", "__pycache__", "octave-workspace", "roost.yml", "roost-reports")


@dataclass(frozen=True)
class File:
    sha256: str
    path: Path


def walk(folder: Path, skip: Collection[Path] = ()) -> Iterator[Path]:
    """The files of a source folder, through links, without litter and without what `skip` names."""

    def visit(here: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        for path in sorted(here.iterdir()):
            real = path.resolve()
            if real in skip or real in above or any(path.match(pattern) for pattern in _LITTER):
                continue
            if path.is_dir():
                yield from visit(path, (*above, real))
            elif path.is_file():
                yield path

    return visit(folder, (folder.resolve(),))


@dataclass(frozen=True)
class Shipment:
    """The SHA-256 of every file that the controller ships. An absolute path is read on this host instead."""

    store: Path
    sources: Mapping[str, Mapping[str, str]]  # source folder: {file in it: SHA-256}
    files: Mapping[str, str]  # single files of the project
    kit: Mapping[str, str]  # Roost's own files for workers

    @classmethod
    def receive(cls, store: Path, description: Mapping[str, Any] | None) -> Shipment:
        if description is None:
            raise RoostError("This module must be called as a task, so that its action plugin can ship the project.")
        if description.get("archive"):
            with tarfile.open(description["archive"]) as archive:
                for member in archive:
                    if packed := archive.extractfile(member):
                        contents = packed.read()
                        with replacing(store / hashlib.sha256(contents).hexdigest()) as stream:
                            stream.write(contents)
        return cls(store, description["sources"], description["files"], description["kit"])

    def missing(self) -> list[str]:
        listings = (self.files, self.kit, *self.sources.values())
        wanted = {sha256 for listing in listings for sha256 in listing.values()}
        return sorted(sha256 for sha256 in wanted if not (self.store / sha256).exists())

    def source(self, folder: str) -> dict[str, File]:
        if not os.path.isabs(folder):
            return {name: self._stored(sha256) for name, sha256 in self.sources[folder].items()}
        if not Path(folder).is_dir():
            raise RoostError(f"The source folder {folder} is not on the submit host, where absolute paths are read.")
        return {str(path.relative_to(folder)): File(file_digest(path), path) for path in walk(Path(folder))}

    def file(self, name: str) -> File:
        if not os.path.isabs(name):
            return self._stored(self.files[name])
        if not Path(name).is_file():
            raise RoostError(f"The file {name} is not on the submit host, where absolute paths are read.")
        return File(file_digest(Path(name)), Path(name))

    def kit_file(self, name: str) -> File:
        return self._stored(self.kit[name])

    def _stored(self, sha256: str) -> File:
        return File(sha256, self.store / sha256)
