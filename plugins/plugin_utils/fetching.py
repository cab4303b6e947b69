"""`fetch: true`: keeping a copy of a campaign's verified results on the controller."""

from __future__ import annotations

import base64
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..module_utils.disk import file_digest
from ..module_utils.errors import RoostError

Files = Mapping[str, Mapping[str, Sequence[Any]]]  # label: {name: [size, time of change, SHA-256]}
Piece = tuple[str, int, int]  # path, offset and length
Reader = Callable[[list[Piece]], list[str]]

_MOST_BYTES_A_CALL = 1 << 25


def fetch_results(files: Files, folder: Path, read: Reader) -> int:
    """Make `folder` hold these results and no others. Return how many files or folders that changed."""
    wanted = {f"{label}/{name}": facts for label, outputs in files.items() for name, facts in outputs.items()}
    folder.mkdir(parents=True, exist_ok=True)
    gone = [path for path in folder.iterdir() if path.is_dir() and path.name not in files]
    for path in gone:
        shutil.rmtree(path)
    extra = [path for path in folder.glob("*/**/*") if path.is_file() and str(path.relative_to(folder)) not in wanted]
    for path in extra:
        path.unlink()

    lacking = {name: facts for name, facts in wanted.items() if not _is_current(folder / name, *facts)}
    for pieces in _calls({name: facts[0] for name, facts in lacking.items()}):
        for (name, offset, length), encoded in zip(pieces, read(pieces)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("ab" if offset else "wb") as stream:
                stream.write(base64.b64decode(encoded))
            size, changed_at, sha256 = lacking[name]
            if offset + length == size:
                if file_digest(folder / name) != sha256:
                    (folder / name).unlink()
                    raise RoostError(f"{name} was altered on the submit host while it was fetched. Run again.")
                os.utime(folder / name, ns=(changed_at, changed_at))
    return len(gone) + len(extra) + len(lacking)


def _is_current(path: Path, size: int, changed_at: int, sha256: str) -> bool:
    if not path.is_file() or path.stat().st_size != size:
        return False
    return path.stat().st_mtime_ns == changed_at or file_digest(path) == sha256


def _calls(sizes: Mapping[str, int]) -> Iterator[list[Piece]]:
    """Many small files come in one call, and a large one in many."""
    pieces: list[Piece] = []
    total = 0
    for name, size in sizes.items():
        for offset in range(0, size or 1, _MOST_BYTES_A_CALL):
            length = min(size - offset, _MOST_BYTES_A_CALL)
            if total + length > _MOST_BYTES_A_CALL:
                yield pieces
                pieces, total = [], 0
            pieces.append((name, offset, length))
            total += length
    if pieces:
        yield pieces
