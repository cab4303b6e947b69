"""Remembering the digests of large files, so that a converged run need not read terabytes of input."""

import json
import time
from pathlib import Path
from typing import Any

from ..disk import file_digest, write_file

_SMALLEST = 1 << 20  # bytes
_SETTLED_SECONDS = 2  # a file that is newer could change again within its file system's tick


class DigestCache:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: dict[str, list[Any]] = json.loads(path.read_bytes()) if path.exists() else {}
        self._grown = False

    def digest(self, path: Path) -> str:
        stat = path.stat()
        stamp = [stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
        *known_stamp, sha256 = self._known.get(str(path), [""])
        if known_stamp != stamp:
            sha256 = file_digest(path)
            if stat.st_size >= _SMALLEST and time.time() - stat.st_ctime > _SETTLED_SECONDS:
                self._known[str(path)] = [*stamp, sha256]
                self._grown = True
        return str(sha256)

    def save(self) -> None:
        if self._grown:
            write_file(self._path, json.dumps(self._known))
