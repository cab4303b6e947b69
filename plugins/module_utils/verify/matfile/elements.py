"""Walking the tags of a v6 or v7 variable: to outline it, to price it, and to relabel what scipy would misread."""

import math
import struct
from contextlib import suppress
from typing import Any, NamedTuple

from .outline import ELEMENT_BYTES, Budget, Outline, array_bytes

with suppress(ImportError):  # the modules say what is missing
    import numpy as np

# The format's codes for classes, for flags, and for the types of stored data.
_CELL, _STRUCT, _OLD_OBJECT, _CHAR, _SPARSE, _DOUBLE, _UINT8, _HANDLE, _OBJECT = 1, 2, 3, 4, 5, 6, 9, 16, 17
_NUMERIC = ("double", "single", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
_CLASSES = {_CELL: "cell", _STRUCT: "struct", _CHAR: "char", _SPARSE: "double", _HANDLE: "function_handle"}
_CLASSES.update(enumerate(_NUMERIC, _DOUBLE))
_LOGICAL, _COMPLEX = 0x200, 0x800
_MI_INT32, _MI_DOUBLE, MI_MATRIX, MI_COMPRESSED = 5, 9, 14, 15
_NUMBER_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_FOUR_BYTE_TYPES = (5, 6, 7)
_UNIT_BYTES = {1: 1, 2: 1, 4: 2, 16: 1, 17: 2, 18: 4}  # of the types that text is stored in
_UNSIGNED = {1: (9, 2), 2: (11, 4), 4: (13, 6)}  # the class and the type of units of so many bytes


class Tag(NamedTuple):
    kind: int
    size: int
    data: int  # where it begins
    end: int


class Head(NamedTuple):
    name: str
    code: int
    flags: int
    outline: Outline  # with no children yet
    body: int

    @property
    def is_dense(self) -> bool:
        return _DOUBLE <= self.code < _HANDLE

    @property
    def dense_bytes(self) -> int:
        return array_bytes(self.outline.matlab_class, self.outline.shape, bool(self.flags & _COMPLEX))


class Walk:
    """No length of a whole array is trusted, because Octave 7 overstates that of a small char matrix."""

    def __init__(self, data: Any, order: str, budget: Budget) -> None:
        self._data = data
        self._order = order
        self._budget = budget
        self._pair = struct.Struct(f"{order}II").unpack_from
        self._mends: list[tuple[int, int, bytes]] = []

    def tag(self, at: int) -> Tag:
        kind, size = self._pair(self._data, at)
        if kind >> 16:  # up to four bytes share the tag's own eight
            return Tag(kind & 0xFFFF, kind >> 16, at + 4, at + 8)
        return Tag(kind, size, at + 8, at + 8 + size + -size % 8)

    def head(self, at: int) -> Head:
        if self._pair(self._data, at)[0] != MI_MATRIX:
            raise ValueError("it is damaged where an array should begin")
        flags = self._pair(self._data, at + 16)[0]
        code = flags & 0xFF
        if code == _OBJECT:
            name, at = self._name(at + 24)
            own_class, at = self._name(self.tag(at).end)
            return Head(name, code, flags, Outline(own_class, (1, 1), is_object=True), at)
        sizes = self.tag(at + 24)
        shape = struct.unpack_from(f"{self._order}{sizes.size // 4}i", self._data, sizes.data)
        if len(shape) < 2 or min(shape) < 0 or (code not in _CLASSES and code != _OLD_OBJECT):
            raise ValueError("the header of an array is damaged")
        name, at = self._name(sizes.end)
        own_class, at = self._name(at) if code == _OLD_OBJECT else (_CLASSES[code], at)
        if flags & _LOGICAL and code == _UINT8 and self.tag(at).kind == _MI_INT32:
            code = _SPARSE  # Octave labels a sparse logical as a dense one
        return Head(name, code, flags, Outline("logical" if flags & _LOGICAL else own_class, shape), at)

    def loses_digits(self, head: Head) -> bool:
        """scipy makes a complex single of any real part that is stored in four bytes."""
        wide = head.flags & _COMPLEX and head.outline.matlab_class != "single"
        return bool(wide) and self.tag(head.body).kind in _FOUR_BYTE_TYPES

    def real_numbers(self, head: Head) -> Any:
        """The entries of a whole, dense and real array, else None. For a small one scipy takes many times as long."""
        if not head.is_dense or head.flags & _COMPLEX or (tag := self.tag(head.body)).kind not in _NUMBER_TYPES:
            return None
        dtype, count = np.dtype(self._order + _NUMBER_TYPES[tag.kind]), math.prod(head.outline.shape)
        if tag.size != count * dtype.itemsize or tag.data + tag.size > len(self._data):
            return None
        self._budget.spend(ELEMENT_BYTES + head.dense_bytes)
        return np.frombuffer(self._data, dtype, count, tag.data).copy()

    def array(self, at: int) -> tuple[Outline, int]:
        """The whole outline of the array that begins here, and where it ends."""
        self._budget.spend(ELEMENT_BYTES)
        if self._pair(self._data, at) == (MI_MATRIX, 0):
            return Outline("double", (0, 0)), at + 8
        head = self.head(at)
        if head.is_dense:
            end = self._dense(head)
        elif head.code == _SPARSE:
            end = self._sparse(head, at)
        elif head.code == _CHAR:
            end = self._char(head, at)
        elif head.code in (_HANDLE, _OBJECT):
            end = self.array(head.body)[1] if math.prod(head.outline.shape) else head.body
        else:
            end = self._container(head)
        return head.outline, end

    def mended(self, end: int) -> list[Any]:
        """The pieces of the variable that was walked from the start to `end`, as scipy reads it rightly."""
        view = memoryview(self._data)
        pieces: list[Any] = []
        at = 8
        for start, stop, replacement in self._mends:
            pieces += [view[at:start], replacement]
            at = stop
        pieces.append(view[at:end])
        return [struct.pack(f"{self._order}II", MI_MATRIX, sum(map(len, pieces))), *pieces]

    def _name(self, at: int) -> tuple[str, int]:
        tag = self.tag(at)
        return self._bytes(tag).decode("ascii"), tag.end

    def _bytes(self, tag: Tag) -> bytes:
        return bytes(self._data[tag.data : tag.data + tag.size])

    def _skip(self, at: int, elements: int) -> int:
        for _element in range(elements):
            tag = self.tag(at)
            if tag.data + tag.size > len(self._data):
                raise ValueError("an array is cut short")
            at = tag.end
        return at

    def _dense(self, head: Head) -> int:
        self._budget.spend(head.dense_bytes)
        end = self._skip(head.body, 2 if head.flags & _COMPLEX else 1)
        if self.loses_digits(head):
            real = self.tag(head.body)
            numbers = np.frombuffer(self._bytes(real), self._order + _NUMBER_TYPES[real.kind])
            self._replace(head.body, _MI_DOUBLE, numbers.astype(f"{self._order}f8").tobytes())
        return end

    def _sparse(self, head: Head, at: int) -> int:
        self._budget.spend(self.tag(head.body).size * (5 if head.flags & _COMPLEX else 3) + 4 * head.outline.shape[1])
        self._relabel(at, head, _SPARSE)
        return self._skip(head.body, 4 if head.flags & _COMPLEX else 3)

    def _char(self, head: Head, at: int) -> int:
        """Have it read as code units: scipy fails on surrogate pairs, and on the bytes of Octave's char matrices."""
        self._budget.spend(array_bytes("char", head.outline.shape))
        end = self._skip(head.body, 1)
        tag, count = self.tag(head.body), math.prod(head.outline.shape)
        units, width = self._bytes(tag) or b" " * count, _UNIT_BYTES[tag.kind] if tag.size else 1
        if width == 1 and len(units) != count:  # UTF-8, with a size that counts characters or UTF-16 units
            text = units.decode(errors="replace")
            width = 4 if len(text) == count else 2
            units = text.encode(f"utf-{8 * width}-{'le' if self._order == '<' else 'be'}")
        code, kind = _UNSIGNED[width]
        self._relabel(at, head, code)
        self._replace(head.body, kind, units)
        return end

    def _container(self, head: Head) -> int:
        count = math.prod(head.outline.shape)
        fields, at = ([None], head.body) if head.code == _CELL else self._fields(head.body)
        self._budget.foresee(count * len(fields) * ELEMENT_BYTES)
        self._budget.spend(0 if head.code == _CELL else count * ELEMENT_BYTES)
        for place in range(count):
            for field in fields:
                child, at = self.array(at)
                head.outline.children.setdefault(place if field is None else (place, field), child)
        return at

    def _fields(self, at: int) -> tuple[list[Any], int]:
        length = self.tag(at)
        (width,) = struct.unpack_from(f"{self._order}i", self._data, length.data)
        tag = self.tag(length.end)
        names = self._bytes(tag)
        return [names[at : at + width].partition(b"\0")[0].decode() for at in range(0, len(names), width or 1)], tag.end

    def _relabel(self, at: int, head: Head, code: int) -> None:
        self._mends.append((at + 16, at + 20, struct.pack(f"{self._order}I", head.flags & ~0xFF | code)))

    def _replace(self, at: int, kind: int, data: bytes) -> None:
        element = struct.pack(f"{self._order}II", kind, len(data)) + data + bytes(-len(data) % 8)
        self._mends.append((at, self.tag(at).end, element))
