"""A MATLAB value, the same whichever format and library it came from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

with suppress(ImportError):  # the modules say what is missing
    import numpy as np


@dataclass
class Value:
    """`data` is one of:

    - an array of this shape, dense or sparse, of numbers, of times, or of objects that are text or None;
    - for char, a column of objects that are its rows;
    - a list of the elements of a cell or of an array of structs, in MATLAB's order;
    - a dict of the fields of one struct, table, map or object;
    - None, where the contents cannot be decoded.
    """

    matlab_class: str
    shape: tuple[int, ...]
    data: Any
    is_column: bool = False  # of a table, for which a flat list is no row

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def is_numeric(self) -> bool:
        return hasattr(self.data, "dtype") and self.data.dtype.kind in "biufc"

    @property
    def is_sparse(self) -> bool:
        return hasattr(self.data, "nnz")

    def parts(self, name: str) -> list[tuple[str, Value]]:
        """The fields or elements, each with its name as MATLAB writes it."""
        if isinstance(self.data, dict):
            return [(f"{name}.{key}", item) for key, item in self.data.items()]
        if isinstance(self.data, list):
            brackets = "{}" if self.matlab_class == "cell" else "()"
            return [(entry_name(name, self.shape, at, brackets), item) for at, item in enumerate(self.data)]
        return []

    def __str__(self) -> str:
        return f"a {size_text(self.shape)} {self.matlab_class}"


def char(rows: Sequence[str], shape: tuple[int, ...]) -> Value:
    return Value("char", shape, np.array(rows, dtype=object).reshape(-1, 1))


def char_width(text: str) -> int:
    """MATLAB counts UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def size_text(shape: Sequence[int]) -> str:
    sizes = list(shape)
    while len(sizes) > 2 and sizes[-1] == 1:
        sizes.pop()
    return "x".join(map(str, sizes))


def entry_name(name: str, shape: Sequence[int], place: int, brackets: str = "()") -> str:
    """Name the entry at a place in MATLAB's order, counting from 1."""
    indices = []
    for size in shape:
        place, index = divmod(place, size)
        indices.append(str(index + 1))
    return f"{name}{brackets[0]}{','.join(indices)}{brackets[1]}"


def number_text(number: Any) -> str:
    """The shortest text that tells a number from its neighbours, spelt as in MATLAB."""
    if isinstance(number, (complex, np.complexfloating)):
        imaginary = number_text(number.imag)
        return f"{number_text(number.real)}{'' if imaginary.startswith('-') else '+'}{imaginary}i"
    return str(number).lower().removesuffix(".0").replace("nan", "NaN").replace("inf", "Inf")


def scalar(value: Value) -> Any:
    """The value as JSON can hold it, if it is one number, logical or text. Otherwise None."""
    if value.matlab_class == "char":
        return "" if not value.count else value.data.item() if value.data.size == 1 else None
    if value.count != 1 or not hasattr(value.data, "dtype"):
        return None
    item = value.data[0, 0] if value.is_sparse else value.data.flat[0]
    kind = value.data.dtype.kind
    if kind == "M":
        return None if np.isnat(item) else str(np.datetime_as_string(item, unit="auto"))
    if kind == "c" or (kind == "f" and not np.isfinite(item)):
        return number_text(item)
    return item if kind == "O" else float(str(item)) if kind == "f" else item.item()
