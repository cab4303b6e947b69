"""What a file's headers say of a variable, and what loading it would cost."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

from ...model.causes import RejectedError

_INTEGER_BYTES = {f"{sign}int{8 * size}": size for sign in ("", "u") for size in (1, 2, 4, 8)}
_ENTRY_BYTES = {"logical": 1, "char": 2, "single": 4, **_INTEGER_BYTES}
DTYPES = {"double": "float64", "single": "float32", "logical": "bool", **{name: name for name in _INTEGER_BYTES}}
CLASSES = {"complex128": "double", "complex64": "single", **{dtype: name for name, dtype in DTYPES.items()}}
ELEMENT_BYTES = 512  # of Python objects, for each element of a cell and each field of a struct


@dataclass
class Outline:
    """The libraries lose classes and empty shapes, above all inside cells and structs. This keeps them."""

    matlab_class: str
    shape: tuple[int, ...]
    is_object: bool = False  # its contents, and even its shape, lie in the file's store of objects
    children: dict[Any, Outline] = field(default_factory=dict)  # by place in a cell, or by place and field

    def holds_object(self) -> bool:
        return self.is_object or any(child.holds_object() for child in self.children.values())


class Budget:
    """The memory that one file's variables may take."""

    def __init__(self, megabytes: float) -> None:
        self._megabytes = megabytes
        self._spent = 0

    def foresee(self, size: int) -> None:
        if (total := self._spent + size) > self._megabytes * 2**20:
            expected = f"expected at most {self._megabytes:,}MB once loaded (max_size)"
            raise RejectedError("too_large", f"{expected}, found {math.ceil(total / 2**20):,}MB or more")

    def spend(self, size: int) -> None:
        self.foresee(size)
        self._spent += size


def array_bytes(matlab_class: str, shape: tuple[int, ...], is_complex: bool = False) -> int:
    """MATLAB may store doubles as bytes, so the size in the file says too little even without compression."""
    rows = math.prod(shape[:1] + shape[2:]) if matlab_class == "char" else 0  # each becomes a Python string
    entry = _ENTRY_BYTES.get(matlab_class, 8)
    if is_complex:
        entry = 8 if matlab_class == "single" else 16
    return math.prod(shape) * entry + rows * 64
