"""The MAT-files in which values travel to a job. The dispatcher reads them."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping
from typing import Any

from ..spec.values import Params, as_text, as_typed, is_matrix, is_row

_HEADER_BYTES = 128
_HEADER = b"MATLAB 5.0 MAT-file, written by Roost".ljust(116)  # with no date, so that equal values give equal bytes


def mat_bytes(variables: Mapping[str, Any], *, text_as_bytes: bool = True) -> bytes:
    """Octave and MATLAB disagree on a file's char, so the dispatcher gets text as UTF-8. Nothing else is uint8."""
    import scipy.io  # slow to import, and not needed by a run that submits nothing

    stream = io.BytesIO()
    scipy.io.savemat(stream, _matlab(dict(variables), text_as_bytes), long_field_names=True)
    return _HEADER + stream.getvalue()[len(_HEADER) :]


def joined(one: bytes, other: bytes) -> bytes:
    """The variables of two files, which after the header only follow each other."""
    return one + other[_HEADER_BYTES:]


class Cell(list[Any]):
    """A list that is a cell whatever it holds."""


class Column(list[Any]):
    """A list that stands upright: numbers if it holds only those, and otherwise a cell."""


def _matlab(value: Any, text_as_bytes: bool) -> Any:
    import numpy as np

    if isinstance(value, str):
        return np.frombuffer(value.encode(), dtype=np.uint8).reshape(1, -1) if text_as_bytes else value
    if isinstance(value, dict):
        return {name: _matlab(item, text_as_bytes) for name, item in value.items()}
    if not isinstance(value, list):
        return np.zeros((0, 0)) if value is None else np.atleast_2d(value)
    is_plain = not isinstance(value, (Cell, Column))
    if is_plain and not value:
        return np.zeros((0, 0))
    if not isinstance(value, Cell) and (is_row(value) or (is_plain and is_matrix(value))):
        array = np.atleast_2d(np.array(value, dtype=float))
    else:
        array = np.empty((1, len(value)), dtype=object)
        for index, item in enumerate(value):
            array[0, index] = _matlab(item, text_as_bytes)
    return array.T if isinstance(value, Column) else array


def parent_lists(campaign: str, parents: Mapping[str, Params], *, text_as_bytes: bool) -> dict[str, bytes]:
    """The parents' labels and parameters as a table and as a MAT-file, which has a variable for each column."""
    columns = {"label": list(parents)}
    for name in dict.fromkeys(name for params in parents.values() for name in params):
        columns["params_label" if name == "label" else name] = [
            as_typed(params.get(name)) for params in parents.values()
        ]
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([columns, *(map(as_text, row) for row in zip(*columns.values()))])
    variables = {name: Column(values) for name, values in columns.items()}
    return {
        f"{campaign}.csv": table.getvalue().encode(),
        f"{campaign}.mat": mat_bytes(variables, text_as_bytes=text_as_bytes),
    }
