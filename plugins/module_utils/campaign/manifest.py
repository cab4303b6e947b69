"""The MAT-file in which a task's call travels. `worker/roost_dispatch.m` reads it."""

from __future__ import annotations

from pathlib import Path
from typing import Any


def write_manifest(path: Path, entry: str, arguments: list[Any]) -> None:
    import scipy.io  # slow to import, and not needed by a run that submits nothing

    manifest = {"entry": entry, "args": _cell(arguments)}
    scipy.io.savemat(path, manifest, long_field_names=True)


def _matlab(value: Any) -> Any:
    import numpy as np

    if isinstance(value, str):
        # As UTF-8 bytes, since Octave and MATLAB disagree on a file's char. No other argument is uint8.
        return np.frombuffer(value.encode(), dtype=np.uint8).reshape(1, -1)
    if isinstance(value, dict):
        return {name: _matlab(item) for name, item in value.items()}
    if value is None or value == []:
        return np.zeros((0, 0))
    if not isinstance(value, list) or _is_row(value) or _is_matrix(value):
        return np.atleast_2d(value)
    return _cell(value)


def _is_row(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, float) for item in value)


def _is_matrix(rows: list[Any]) -> bool:
    return all(_is_row(row) and len(row) == len(rows[0]) for row in rows)


def _cell(items: list[Any]) -> Any:
    import numpy as np

    cell = np.empty((1, len(items)), dtype=object)
    for index, item in enumerate(items):
        cell[0, index] = _matlab(item)
    return cell
