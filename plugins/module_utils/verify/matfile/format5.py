"""Formats v6 and v7, which differ by compression. scipy reads them, and mat-io those variables that hold objects."""

from __future__ import annotations

import io
import math
import mmap
import os
import struct
import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO, NamedTuple

from ...model.mat_header import HEADER_BYTES
from .decode import decode
from .elements import MI_COMPRESSED, Head, Walk
from .outline import Budget, Outline
from .value import Value

with suppress(ImportError):  # the modules say what is missing
    import scipy.io

_HEAD_BYTES = 2560  # enough for the longest name
_BLOCK_BYTES = 1 << 16
_LARGE_BYTES = 1 << 24


class _Stored(NamedTuple):
    head: Head
    start: int
    end: int
    is_compressed: bool
    inflated: int
    is_plain: bool  # scipy reads it rightly as it stands


class Format5:
    def __init__(self, stream: BinaryIO, header: bytes, budget: Budget) -> None:
        self._stream = stream
        self._header = header
        self._order = "<" if header.endswith(b"IM") else ">"
        self._budget = budget
        self._stored: dict[str, _Stored] = {}
        at, length = HEADER_BYTES, os.fstat(stream.fileno()).st_size
        while at < length:
            stored = self._find(at, length)
            self._stored[stored.head.name] = stored
            at = stored.end
        self.format = "v7" if any(stored.is_compressed for stored in self._stored.values()) else "v6"
        self.outlines = {name: stored.head.outline for name, stored in self._stored.items() if name}

    def read(self, names: Collection[str]) -> dict[str, Value]:
        outlines: dict[str, Outline] = {}
        loaded: dict[str, Any] = {}
        large, pieces = [], [self._header]
        for name in names:
            stored = self._stored[name]
            outlines[name] = stored.head.outline
            if stored.is_plain and stored.inflated > _LARGE_BYTES:  # read in place, to spare a copy
                self._budget.spend(max(stored.inflated, stored.head.dense_bytes))
                large.append(name)
                continue
            walk = Walk(self._contents(stored), self._order, self._budget)
            if (numbers := walk.real_numbers(stored.head)) is not None:
                loaded[name] = numbers
            else:
                outlines[name], end = walk.array(0)
                pieces += walk.mended(end)
            del walk  # so that only `pieces` holds what was inflated
        if len(pieces) > 1:
            loaded.update(self._load(pieces, any(outline.holds_object() for outline in outlines.values())))
        if large:
            loaded.update(scipy.io.loadmat(self._stream, variable_names=large))
        return {name: decode(loaded.pop(name), outline) for name, outline in outlines.items()}

    def _find(self, at: int, length: int) -> _Stored:
        self._stream.seek(at)
        start = self._stream.read(2 * _HEAD_BYTES)
        kind, size = struct.unpack_from(f"{self._order}II", start.ljust(8))
        end = at + 8 + size
        if kind != MI_COMPRESSED and b"Octave" in self._header:
            with mmap.mmap(self._stream.fileno(), 0, access=mmap.ACCESS_READ) as whole:
                end = Walk(whole, self._order, Budget(math.inf)).array(at)[1]
        if end > length:
            raise ValueError(f"it is cut short or damaged: expected {end:,} bytes or more, found {length:,}")
        if kind == MI_COMPRESSED:
            start = zlib.decompressobj().decompress(start[8 : 8 + size], _HEAD_BYTES)
        walk = Walk(start, self._order, self._budget)
        head = walk.head(0)
        is_plain = head.is_dense and not walk.loses_digits(head)
        return _Stored(head, at, end, kind == MI_COMPRESSED, walk.tag(0).end, is_plain)

    def _contents(self, stored: _Stored) -> bytes | bytearray:
        self._budget.foresee(stored.inflated)
        if not stored.is_compressed:
            self._stream.seek(stored.start)
            return self._stream.read(stored.end - stored.start)
        self._stream.seek(stored.start + 8)
        inflater, contents = zlib.decompressobj(), bytearray()
        for at in range(stored.start + 8, stored.end, _BLOCK_BYTES):
            contents += inflater.decompress(self._stream.read(min(_BLOCK_BYTES, stored.end - at)))
            if len(contents) > stored.inflated:
                raise ValueError(f"{stored.head.name} holds more than its header says")
        return contents

    def _load(self, pieces: list[bytes], has_objects: bool) -> dict[str, Any]:
        mended = io.BytesIO(b"".join(pieces))
        pieces.clear()  # which frees what was inflated
        if not has_objects:
            return dict(scipy.io.loadmat(mended))
        from matio.v5.matreader5 import MatFile5Reader

        return dict(MatFile5Reader(mended, self._order, self._objects).get_variables())

    @cached_property
    def _objects(self) -> Any:
        """The store of objects is a nameless array of bytes, which hold an 8-byte header and one more array."""
        from matio.v5.matreader5 import read_subsystem

        from .objects import naming_members

        if "" not in self._stored:
            raise ValueError("it is cut short: the contents of its objects are missing")
        stored = self._stored[""]
        walk = Walk(self._contents(stored), self._order, self._budget)
        walk.array(walk.tag(stored.head.body).data + 8)
        store = read_subsystem(self._stream, stored.start, self._order, raw_data=True, add_table_attrs=False)
        return naming_members(store)
