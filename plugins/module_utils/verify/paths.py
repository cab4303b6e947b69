"""Following a path such as `runs(2).stats.p` into a file's variables."""

from __future__ import annotations

import re

from ..errors import listing
from ..model.causes import RejectedError
from ..spec.rules import PATH_STEP
from .matfile.reader import MatFile
from .matfile.value import Value, char

_STEP = re.compile(PATH_STEP)


def root(path: str) -> str:
    """The variable in which a path begins."""
    return _STEP.sub("", path)


def follow(path: str, file: MatFile) -> Value:
    name = root(path)
    if name not in file.outlines:
        raise RejectedError("wrong_result", f"expected a variable {name}, found {listing(file.outlines)}")
    value = file.load([name])[name]
    for step in _STEP.finditer(path, len(name)):
        so_far = path[: step.start()]
        value = _field(value, so_far, step[1]) if step[1] else _element(value, so_far, step[0])
    return value


def _field(value: Value, name: str, field: str) -> Value:
    if not isinstance(value.data, dict):
        raise RejectedError("wrong_result", f"{name}: expected one struct or table with a field {field}, found {value}")
    if field not in value.data:
        raise RejectedError("wrong_result", f"{name}: expected a field {field}, found {listing(map(str, value.data))}")
    found: Value = value.data[field]
    return found


def _element(value: Value, name: str, index: str) -> Value:
    place = _place([int(part) for part in index[1:-1].split(",")], value)
    is_cell = value.matlab_class == "cell"
    is_whole = value.data is None or (isinstance(value.data, dict) and value.count > 1)  # such as a table
    if place is None or is_whole or (index.startswith("{") and not is_cell):
        raise RejectedError("wrong_result", f"{name}: expected an element {name}{index}, found {value}")
    if isinstance(value.data, dict):
        return value
    if isinstance(value.data, list):
        item: Value = value.data[place]
        return Value("cell", (1, 1), [item]) if is_cell and index.startswith("(") else item
    rest, row = divmod(place, value.shape[0])
    page, column = divmod(rest, value.shape[1])
    if value.matlab_class == "char":
        return char([value.data[row + page * value.shape[0], 0][column : column + 1]], (1, 1))
    if value.is_sparse:
        return Value(value.matlab_class, (1, 1), value.data[row : row + 1, column : column + 1].toarray())
    return Value(value.matlab_class, (1, 1), value.data.T.flat[place : place + 1].reshape(1, 1))


def _place(indices: list[int], value: Value) -> int | None:
    """One index counts through all the entries, as in MATLAB."""
    sizes = (value.count,) if len(indices) == 1 else (*value.shape, *[1] * len(indices))
    place, stride = 0, 1
    for index, size in zip(indices, sizes):
        if index > size:
            return None
        place, stride = place + (index - 1) * stride, stride * size
    return place if place < value.count else None
