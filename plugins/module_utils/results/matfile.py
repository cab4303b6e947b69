"""Reading MAT-files with scipy, so that classes and shapes are MATLAB's own."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import listing
from .problems import RejectedError

with suppress(ImportError):  # the modules say what is missing
    import numpy as np
    import scipy.io

_HDF5_VERSION = 2


@dataclass(frozen=True)
class Variable:
    matlab_class: str
    value: Any  # an array of MATLAB's shape, which is sparse if the variable is


def read_variables(path: Path, names: Collection[str]) -> dict[str, Variable]:
    """Load the variables named, which must all be there. With no names, load every one."""
    try:
        classes, arrays = _load(path, names)
    except Exception as error:  # a damaged file makes scipy raise almost anything
        raise RejectedError("unreadable_output", f"cannot be read as a MAT-file: {error}") from error
    if not classes:
        raise RejectedError("unreadable_output", "holds no variable")
    for name in names:
        if name not in classes:
            raise RejectedError("wrong_result", f"expected a variable {name}, found {listing(classes)}")
    return {name: _variable(classes[name], arrays[name]) for name in names or classes}


def _load(path: Path, names: Collection[str]) -> tuple[dict[str, str], dict[str, Any]]:
    with path.open("rb") as stream:
        if scipy.io.matlab.matfile_version(stream)[0] == _HDF5_VERSION:
            raise ValueError("it is in format v7.3, and Roost reads v4, v6 and v7")
        classes = {name: kind for name, shape, kind in scipy.io.whosmat(stream) if not name.startswith("__")}
        arrays = scipy.io.loadmat(stream, variable_names=list(names or classes), chars_as_strings=False)
    return classes, arrays


def _variable(kind: str, stored: Any) -> Variable:
    """scipy returns the type that a value was stored in. Its own cure, mat_dtype, drops imaginary parts."""
    matlab_class = "double" if kind == "sparse" else kind
    if stored.dtype.kind in "iuf":
        stored = stored.astype(np.bool_ if matlab_class == "logical" else matlab_class, copy=False)
    return Variable(matlab_class, stored)
