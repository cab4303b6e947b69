"""Comparing arrays, and describing a difference in MATLAB's terms."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..spec.values import as_text
from .matfile import Variable
from .problems import RejectedError

with suppress(ImportError):  # the modules say what is missing
    import numpy as np
    import scipy.sparse

_NUMERIC = "biufc"


def check_class(name: str, found: Variable, expected: str) -> None:
    if found.matlab_class != expected:
        raise _wrong(f"class of {name}", expected, found.matlab_class)


def check_shape(name: str, found: Variable, expected: Sequence[int]) -> None:
    if _size(found.value.shape) != _size(expected):
        raise _wrong(f"size of {name}", _size(expected), _size(found.value.shape))


def check_finite(name: str, found: Variable) -> None:
    actual = _numbers(name, found)
    if scipy.sparse.issparse(actual):
        name, actual = f"nonzeros({name})", actual.data.reshape(-1, 1)
    _reject_entries(name, ~np.isfinite(actual), actual, None)


def check_equal(name: str, found: Variable, expected: Any, rtol: float, atol: float) -> None:
    """Exact unless a tolerance is given. NaN matches only NaN, and a flat list is a row."""
    if isinstance(expected, str):
        check_class(name, found, "char")
        text = "\n".join("".join(row) for row in found.value.reshape(-1, found.value.shape[-1] or 1))
        if text != expected:
            raise _wrong(name, repr(expected), repr(text))
        return

    wanted = _expected_numbers(name, expected)
    actual = _numbers(name, found)
    if wanted.shape == (1, 0) and 0 in actual.shape:  # an empty list does not say which empty shape it means
        return
    check_shape(name, found, wanted.shape)
    if scipy.sparse.issparse(actual):
        actual = actual.toarray()  # only now is it known to be no larger than what is expected
    wanted = wanted.reshape(actual.shape)
    if rtol or atol:
        alike = np.isclose(actual, wanted, rtol=rtol, atol=atol, equal_nan=True)
    else:
        alike = (actual == wanted) | (np.isnan(actual) & np.isnan(wanted))
    _reject_entries(name, ~alike, actual, wanted)


def _numbers(name: str, found: Variable) -> Any:
    if found.value.dtype.kind not in _NUMERIC:
        raise _wrong(name, "numbers", f"a {found.matlab_class}")
    return found.value


def _expected_numbers(name: str, expected: Any) -> Any:
    with suppress(ValueError):  # rows of unequal length
        array = np.atleast_2d(expected)
        if array.dtype.kind in _NUMERIC:
            return array
    raise RejectedError("broken_check", f"the value expected for {name} is neither text nor an array of numbers")


def _reject_entries(name: str, bad: Any, actual: Any, wanted: Any) -> None:
    """Name the first bad entry, in MATLAB's order and counting from 1."""
    if not bad.any():
        return
    first = np.unravel_index(np.argmax(bad.ravel(order="F")), bad.shape, order="F")
    expected = "a finite number" if wanted is None else as_text(wanted[first].item())
    found = as_text(actual[first].item())
    if bad.size == 1:
        raise _wrong(name, expected, found)
    entry = f"{name}({','.join(str(index + 1) for index in first)})"
    raise _wrong(entry, expected, f"{found} (wrong entries: {np.count_nonzero(bad):,} of {bad.size:,})")


def _size(shape: Sequence[int]) -> str:
    sizes = list(shape)
    while len(sizes) > 2 and sizes[-1] == 1:
        sizes.pop()
    return "x".join(map(str, sizes))


def _wrong(what: str, expected: str, found: str) -> RejectedError:
    return RejectedError("wrong_result", f"{what}: expected {expected}, found {found}")
