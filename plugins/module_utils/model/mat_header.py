"""Knowing a MAT-file by its first bytes, whatever it is called. Format v4 has no header."""

from __future__ import annotations

import re
from pathlib import Path

HEADER_BYTES = 128
V5_MARKS, V73_MARKS = (b"\0\1IM", b"\1\0MI"), (b"\0\2IM", b"\2\0MI")  # that end a header, in either byte order


def is_header(start: bytes) -> bool:
    """Also of a file that is cut within it."""
    marked = start[:20].isascii() and 0 not in start[:4] and start[124:HEADER_BYTES] in (*V5_MARKS, *V73_MARKS)
    return marked or bool(re.match(rb"MATLAB \d\.\d MAT-file", start))


def has_header(path: str | Path) -> bool:
    try:
        with open(path, "rb") as stream:
            return is_header(stream.read(HEADER_BYTES))
    except OSError:  # such as a folder
        return False
