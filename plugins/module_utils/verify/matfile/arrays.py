"""Numbers, text, cells and structs, as Values."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .outline import DTYPES, Outline
from .value import Value, char, char_width

with suppress(ImportError):  # the modules say what is missing
    import numpy as np


def decode_array(loaded: Any, outline: Outline, decode: Callable[[Any, Outline | None], Value]) -> Value:
    """`decode` is for what a cell or a struct holds, which may be objects."""
    if outline.matlab_class in DTYPES:
        return Value(outline.matlab_class, outline.shape, _numbers(loaded, outline))
    if outline.matlab_class == "char":
        return _char(loaded, outline.shape)
    if outline.matlab_class == "function_handle":
        return Value("function_handle", outline.shape, None)
    items: Any = np.asarray(loaded).ravel(order="F") if math.prod(outline.shape) else []
    if outline.matlab_class == "cell":
        return Value("cell", outline.shape, [decode(item, outline.children.get(at)) for at, item in enumerate(items)])
    structs = [_struct(item, at, outline, decode) for at, item in enumerate(items)]
    return structs[0] if len(structs) == 1 else Value(outline.matlab_class, outline.shape, structs)


def _struct(record: Any, place: int, outline: Outline, decode: Callable[[Any, Outline | None], Value]) -> Value:
    names = record.dtype.names if isinstance(record, np.void) else None
    fields = {name: decode(record[name], outline.children.get((place, name))) for name in names or ()}
    return Value(outline.matlab_class, (1, 1), fields)


def _numbers(loaded: Any, outline: Outline) -> Any:
    """scipy returns the type that a value was stored in. Its own cure, mat_dtype, drops imaginary parts."""
    dtype = DTYPES[outline.matlab_class]
    if hasattr(loaded, "nnz"):
        loaded = loaded.tocsc()
        loaded.check_format()  # damaged indices would crash whatever used them
    elif not math.prod(outline.shape):
        return np.empty(outline.shape, dtype)
    else:
        loaded = np.asarray(loaded).reshape(outline.shape, order="F")
    if loaded.dtype.kind == "c":
        dtype = "complex64" if outline.matlab_class == "single" else "complex128"
    return loaded.astype(dtype, copy=False)


def _char(loaded: Any, shape: tuple[int, ...]) -> Value:
    """`loaded` holds code units, or else whole rows."""
    if not math.prod(shape):
        return char([], shape)
    if loaded.dtype.kind == "U":  # numpy drops the NULs that end a row
        return char([row + "\0" * (shape[1] - char_width(row)) for row in loaded.ravel(order="F").tolist()], shape)
    rows = [_text(units) for units in np.moveaxis(loaded, 1, -1).reshape(-1, shape[1], order="F")]
    widths = set(map(char_width, rows))  # Octave counts bytes
    return char(rows, (shape[0], widths.pop(), *shape[2:]) if len(widths) == 1 else shape)


def _text(units: Any) -> str:
    encoded: bytes = units.astype(f"<u{units.itemsize}").tobytes()
    if units.itemsize > 1:
        return encoded.decode(f"utf-{8 * units.itemsize}-le", "replace")
    try:
        return encoded.decode()
    except UnicodeDecodeError:  # MATLAB's bytes are Latin-1, and Octave's are UTF-8
        return encoded.decode("latin-1")
