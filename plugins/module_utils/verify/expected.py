"""What a value written in YAML or Python stands for. A list may be a row, a cell or more, so the result decides."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..model.causes import RejectedError
from .matfile.outline import CLASSES
from .matfile.value import Value, char, char_width

with suppress(ImportError):  # the modules say what is missing
    import numpy as np


def as_value(name: str, raw: Any, found: Value) -> Value:
    """The outermost level of `raw`. Its fields and elements are left as they are."""
    try:
        return _convert(_without_pandas(raw), found)
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise RejectedError(
            "broken_check",
            f"the value expected for {name} is no text, array of numbers, or list or dict of those that fits {found}",
        ) from error


def _without_pandas(raw: Any) -> Any:
    if hasattr(raw, "columns"):
        labelled = raw.index.name or raw.index.dtype.kind != "i"
        return {**({raw.index.name or "Row": raw.index} if labelled else {}), **dict(raw.items())}
    return raw.to_numpy() if hasattr(raw, "to_numpy") else raw


def _convert(raw: Any, found: Value) -> Value:
    if isinstance(raw, Mapping):
        fits = isinstance(found.data, dict)
        return Value(found.matlab_class if fits else "struct", found.shape if fits else (1, 1), dict(raw))
    if hasattr(raw, "nnz"):
        return Value(_class(raw.dtype, found), raw.shape, raw.tocsc())
    is_list = isinstance(raw, (list, tuple)) or (isinstance(raw, np.ndarray) and raw.ndim == 1)
    if raw is None and found.count == 1 and _holds_text(found):
        return _array(found.matlab_class, np.array(None), found)  # a missing string
    if raw is None or (is_list and not len(raw)):  # which does not say what kind of empty it means
        return Value("double", (0, 0), np.empty((0, 0))) if found.count else found
    has_elements = isinstance(raw, (list, tuple)) or (isinstance(raw, np.ndarray) and raw.dtype.kind in "OUT")
    if isinstance(found.data, list) and has_elements:
        return _elements(raw, found)
    if found.matlab_class == "datetime":
        return _array("datetime", np.array(raw, "datetime64[ns]"), found)
    if found.matlab_class in ("int64", "uint64") and isinstance(raw, str) and re.fullmatch("-?[0-9]{16,20}", raw):
        return _array(found.matlab_class, np.array(int(raw), found.matlab_class), found)  # quoted, being beyond 2^53
    return _texts_or_numbers(raw, found)


def _elements(raw: Any, found: Value) -> Value:
    if isinstance(raw, np.ndarray) and raw.ndim > 1:
        return Value(found.matlab_class, raw.shape, list(raw.ravel(order="F")))
    widths = {len(row) if isinstance(row, (list, tuple)) else 0 for row in raw}
    if found.shape[0] > 1 and len(widths) == 1 and (width := widths.pop()) and (width == 1 or not found.is_column):
        return Value(found.matlab_class, (len(raw), width), [item for column in zip(*raw) for item in column])
    return Value(found.matlab_class, (len(raw), 1) if found.is_column else (1, len(raw)), list(raw))


def _texts_or_numbers(raw: Any, found: Value) -> Value:
    is_number = isinstance(raw, float) and not math.isnan(raw)  # NaN may stand for missing text
    array = raw if isinstance(raw, np.ndarray) else np.array(raw, dtype=float if is_number else object)
    if array.dtype.kind in "OUT":
        items = array.ravel().tolist()
        texts = [item if isinstance(item, str) else None for item in items]
        may_be_text = _holds_text(found) or any(text is not None for text in texts)
        if may_be_text and all(isinstance(item, str) or _is_missing(item) for item in items):
            return _texts(np.array(texts, dtype=object).reshape(array.shape), found)
        if any(isinstance(item, (str, Mapping, list, tuple)) for item in items):
            return Value("cell", (1, array.size), items)
        whole = all(isinstance(item, int) for item in items)
        array = array.astype("u8") if whole and max(items) >= 2**63 else np.array(array.tolist())
    if array.dtype.kind == "M":
        return _array("datetime", array, found)
    if array.dtype.kind == "m":
        return _array("duration", array / np.timedelta64(1, "s"), found)
    return _array(_class(array.dtype, found), array, found)


def _holds_text(found: Value) -> bool:
    return found.matlab_class != "char" and getattr(found.data, "dtype", None) == np.dtype(object)


def _is_missing(item: Any) -> bool:
    return item is None or (isinstance(item, float) and math.isnan(item))  # as pandas marks it


def _texts(array: Any, found: Value) -> Value:
    if _holds_text(found):
        return _array(found.matlab_class, array, found)
    rows = [row or "" for row in array.flat]
    if rows == [""] or not rows:
        return char([], (0, 0) if found.count else found.shape)
    width = max(map(char_width, rows))
    return char([row + " " * (width - char_width(row)) for row in rows], (len(rows), width))  # as char() pads


def _class(dtype: Any, found: Value) -> str:
    """Python's plain integers stand for any class that holds them exactly, but never for single."""
    if dtype.kind in "if" and found.matlab_class == "duration":
        return "duration"
    if dtype == np.int64:
        return found.matlab_class if found.is_numeric and found.matlab_class != "single" else "double"
    return "double" if dtype == np.float64 else CLASSES[dtype.name]  # the name is slow to get


def _array(matlab_class: str, array: Any, found: Value) -> Value:
    if array.ndim < 2:
        array = array.reshape((-1, 1) if found.is_column else (1, -1))
    return Value(matlab_class, array.shape, np.asarray(array))
