"""Testing each entry of an array, in little memory, and naming the first that is wrong."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..model.causes import RejectedError
from .matfile.value import entry_name, number_text

with suppress(ImportError):  # the modules say what is missing
    import numpy as np

Test = Callable[[Any, Any], Any]  # of a run of entries and of what is expected of them: which are right
_RUN = 1 << 16


def wrong(what: str, expected: object, found: object) -> RejectedError:
    return RejectedError("wrong_result", f"{what}: expected {expected}, found {found}")


def check_entries(name: str, found: Any, expected: Any, test: Test, wording: str = "{}") -> None:
    """`expected` is one number, or an array of the same shape. `wording` says what it means."""
    total = found.shape[0] * found.shape[1] if hasattr(found, "nnz") else found.size
    if hasattr(found, "nnz") and (hasattr(expected, "nnz") or not np.ndim(expected)):
        count, first = _scan_sparse(found, expected, test)
    else:
        count, first = _scan(_dense(found), _dense(expected), test)
    if not count:
        return
    place, actual, correct = first
    if total == 1:
        raise wrong(name, wording.format(_text(correct)), _text(actual))
    tally = f"(wrong entries: {count:,} of {total:,})"
    raise wrong(entry_name(name, found.shape, place), wording.format(_text(correct)), f"{_text(actual)} {tally}")


def is_small_and_equal(found: Any, expected: Any) -> bool:
    """A quick test for the commonest case."""
    is_dense = type(found) is type(expected) is np.ndarray
    return is_dense and found.size <= _RUN and found.dtype == expected.dtype and bool((found == expected).all())


def alike(found: Any, expected: Any, rtol: float = 0, atol: float = 0) -> Any:
    """NaN matches only NaN, in the real part and in the imaginary."""
    if found.dtype.kind == "O":
        return found == expected
    found, expected = exactly(found, expected)
    if "c" in (found.dtype.kind, expected.dtype.kind):
        same = alike(found.real, expected.real) & alike(found.imag, expected.imag)
    else:
        same = (found == expected) | (np.isnan(found) & np.isnan(expected))
    if (rtol or atol) and found.dtype.kind != "M":
        wide = np.result_type(found, expected, np.longdouble if _is_long(found) or _is_long(expected) else np.float64)
        found, expected = found.astype(wide, copy=False), expected.astype(wide, copy=False)
        same |= np.isfinite(expected) & (abs(found - expected) <= atol + rtol * abs(expected))
    return same


def exactly(one: Any, other: Any) -> tuple[Any, Any]:
    """numpy would round 64-bit integers to doubles, to compare them with those."""
    if one.dtype != other.dtype:
        return tuple(side.astype(np.longdouble) if _is_long(side) else side for side in (one, other))
    return one, other


def _is_long(run: Any) -> bool:
    """Whether it holds an integer that a double may not."""
    return run.dtype.kind in "iu" and run.itemsize == 8 and bool(run.max() > 2**53 or run.min() < -(2**53))


def _dense(array: Any) -> Any:
    return array.toarray() if hasattr(array, "nnz") else array


def _scan(found: Any, expected: Any, test: Test) -> tuple[int, Any]:
    """How many entries are wrong, and the first in MATLAB's order: its place, its value, and what was expected."""
    count, passed, first = 0, 0, None
    flags: Any = ["external_loop", "buffered", "zerosize_ok", "refs_ok"]
    for actual, correct in np.nditer([found, expected], flags, order="F", buffersize=_RUN):
        right = test(actual, correct)
        if (bad := right.size - np.count_nonzero(right)) and not count:
            at = int(np.argmin(right))
            first = (passed + at, actual[at], correct[at])
        count += int(bad)
        passed += right.size
    return count, first


def _scan_sparse(found: Any, expected: Any, test: Test) -> tuple[int, Any]:
    """Look at the stored entries, and at one zero for all the rest."""
    both = hasattr(expected, "nnz")
    places = np.union1d(_places(found), _places(expected if both else found))
    count, first = _scan(_at(found, places), _at(expected, places) if both else expected, test)
    first = first and (int(places[first[0]]), *first[1:])
    zeros = found.shape[0] * found.shape[1] - places.size
    if zeros and not both and (zero := _scan(np.zeros(1, found.dtype), expected, test)[1]):
        gap = int(np.count_nonzero(places == np.arange(places.size)))
        return count + zeros, first if first and first[0] < gap else (gap, *zero[1:])
    return count, first


def _places(matrix: Any) -> Any:
    columns = np.repeat(np.arange(matrix.shape[1], dtype=np.int64), np.diff(matrix.indptr))
    return columns * matrix.shape[0] + matrix.indices.astype(np.int64)


def _at(matrix: Any, places: Any) -> Any:
    entries = np.zeros(places.size, matrix.dtype)
    np.add.at(entries, np.searchsorted(places, _places(matrix)), matrix.data)
    return entries


def _text(entry: Any) -> str:
    if entry is None:
        return "<missing>"
    if isinstance(entry, str):
        return repr(str(entry[:200])) + ("..." if len(entry) > 200 else "")
    return str(entry) if isinstance(entry, np.datetime64) else number_text(entry)
