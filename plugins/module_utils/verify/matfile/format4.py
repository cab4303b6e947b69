"""Format v4, which holds only matrices of doubles and text. scipy reads it."""

import os
import struct
from collections.abc import Collection
from contextlib import suppress
from typing import BinaryIO

from .decode import decode
from .outline import Budget, Outline, array_bytes
from .value import Value

with suppress(ImportError):  # the modules say what is missing
    import scipy.io

_HEADER_BYTES = 20
_STORED_BYTES = (8, 4, 4, 2, 2, 1)  # by the tens of a matrix's type


class Format4:
    format = "v4"

    def __init__(self, stream: BinaryIO, budget: Budget) -> None:
        self._stream = stream
        self._budget = budget
        self.outlines, self._sizes = dict[str, Outline](), dict[str, int]()
        for size, (name, shape, kind) in zip(_loaded_sizes(stream), scipy.io.whosmat(stream, chars_as_strings=False)):
            self.outlines[name] = Outline("char" if kind == "char" else "double", tuple(map(int, shape)))
            self._sizes[name] = size + (8 * int(shape[1]) if kind == "sparse" else 0)

    def read(self, names: Collection[str]) -> dict[str, Value]:
        self._budget.spend(sum(self._sizes[name] for name in names))
        loaded = scipy.io.loadmat(self._stream, variable_names=list(names), chars_as_strings=False)
        for name in (name for name in names if loaded[name].dtype.kind == "U"):
            loaded[name] = loaded[name].view("u4").astype("u1")  # scipy takes each byte of text for a character
        return {name: decode(loaded[name], self.outlines[name]) for name in names}


def _loaded_sizes(stream: BinaryIO) -> list[int]:
    """Step through the headers, since scipy does not notice a cut in a matrix that it skips."""
    sizes = []
    at, length = 0, os.fstat(stream.fileno()).st_size
    while at + _HEADER_BYTES <= length:
        stream.seek(at)
        header = stream.read(_HEADER_BYTES)
        order = "<" if header[2:4] == b"\0\0" else ">"
        kind, rows, columns, is_complex, name = struct.unpack(f"{order}5I", header)
        if not name or kind // 10 % 10 >= len(_STORED_BYTES):
            raise ValueError("it has no valid header")
        parts = 2 if is_complex and kind % 10 != 2 else 1  # a sparse matrix has a column for imaginary parts
        at += _HEADER_BYTES + name + rows * columns * parts * _STORED_BYTES[kind // 10 % 10]
        sizes.append(array_bytes("double", (rows, columns), parts == 2))
    if at != length:
        raise ValueError("it is cut short or damaged")
    return sizes
