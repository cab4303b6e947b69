"""The MAT-files in which values travel to a job. The dispatcher reads them."""

import csv
import io
import struct
from collections.abc import Mapping
from itertools import chain
from typing import Any

from ..spec.values import Params, as_text, as_typed, is_matrix, is_row

# It has no date, so that equal values give equal bytes.
HEADER = b"MATLAB 5.0 MAT-file, written by Roost".ljust(116) + bytes(8) + b"\0\1IM"
_MI_INT8, _MI_UINT8, _MI_INT32, _MI_UINT32, _MI_DOUBLE, _MI_MATRIX, _MI_UTF8 = 1, 2, 5, 6, 9, 14, 16
_CELL, _STRUCT, _CHAR, _DOUBLE, _UINT8, _LOGICAL = 1, 2, 4, 6, 9, 0x209


class Cell(list[Any]):
    """A list that is a cell whatever it holds."""


class Column(list[Any]):
    """A list that stands upright: numbers if it holds only those, and otherwise a cell."""


def mat_bytes(variables: Mapping[str, Any], *, text_as_bytes: bool = True) -> bytes:
    """Write a MAT-file of version 5. scipy takes several times as long over small values.

    Octave and MATLAB disagree on a file's char, so the dispatcher gets text as UTF-8. Nothing else is uint8.
    """
    return HEADER + b"".join(_array(value, text_as_bytes, name) for name, value in variables.items())


def _array(value: Any, text_as_bytes: bool, name: str = "") -> bytes:
    kind, shape, contents = _contents(value, text_as_bytes)
    flags_and_shape = struct.pack("<8I", _MI_UINT32, 8, kind, 0, _MI_INT32, 8, *shape)
    return _element(_MI_MATRIX, flags_and_shape + _element(_MI_INT8, name.encode()) + contents)


def _contents(value: Any, text_as_bytes: bool) -> tuple[int, tuple[int, int], bytes]:
    """Return a value's class, its shape, and the elements that hold it."""
    if isinstance(value, str) and text_as_bytes:
        return _UINT8, (1, len(value.encode())), _element(_MI_UINT8, value.encode())
    if isinstance(value, str):
        return _CHAR, (min(len(value), 1), len(value)), _element(_MI_UTF8, value.encode())
    if isinstance(value, bool):
        return _LOGICAL, (1, 1), _element(_MI_UINT8, bytes([value]))
    if isinstance(value, dict):
        width = max(map(len, value), default=0) + 1
        names = _element(_MI_INT8, b"".join(name.encode().ljust(width, b"\0") for name in value))
        fields = b"".join(_array(item, text_as_bytes) for item in value.values())
        return _STRUCT, (1, 1), _element(_MI_INT32, struct.pack("<i", width)) + names + fields
    if not isinstance(value, list):
        shape, numbers = ((0, 0), []) if value is None else ((1, 1), [value])
    elif not isinstance(value, (Cell, Column)) and (not value or is_matrix(value)):
        shape, numbers = (len(value), max(map(len, value), default=0)), list(chain(*zip(*value)))
    else:
        shape, numbers = (len(value), 1) if isinstance(value, Column) else (1, len(value)), value
        if isinstance(value, Cell) or not is_row(value):
            return _CELL, shape, b"".join(_array(item, text_as_bytes) for item in value)
    return _DOUBLE, shape, _element(_MI_DOUBLE, struct.pack(f"<{len(numbers)}d", *numbers))


def _element(kind: int, contents: bytes) -> bytes:
    if len(contents) <= 4:
        return struct.pack("<HH4s", kind, len(contents), contents)
    return struct.pack("<II", kind, len(contents)) + contents + bytes(-len(contents) % 8)


def parent_lists(campaign: str, parents: Mapping[str, Params], *, text_as_bytes: bool) -> dict[str, bytes]:
    """The parents' labels and parameters as a table and as a MAT-file, which has a variable for each column."""
    columns = {"label": list(parents)}
    for name in dict.fromkeys(name for params in parents.values() for name in params):
        title = "params_label" if name == "label" else name
        columns[title] = [as_typed(params.get(name)) for params in parents.values()]
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([columns, *(map(as_text, row) for row in zip(*columns.values()))])
    variables = mat_bytes({name: Column(values) for name, values in columns.items()}, text_as_bytes=text_as_bytes)
    return {f"{campaign}.csv": table.getvalue().encode(), f"{campaign}.mat": variables}
