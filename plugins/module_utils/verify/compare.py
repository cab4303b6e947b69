"""The rules for one value, and differences described in MATLAB's terms."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..errors import listing
from ..model.causes import RejectedError
from .entries import Test, alike, check_entries, exactly, is_small_and_equal, wrong
from .expected import as_value
from .matfile.value import Value, size_text

with suppress(ImportError):  # the modules say what is missing
    import numpy as np


def check_class(name: str, found: Value, expected: str) -> None:
    if found.matlab_class != expected:
        raise wrong(f"class of {name}", expected, found.matlab_class)


def check_shape(name: str, found: Value, expected: Sequence[int]) -> None:
    if found.shape != expected and size_text(found.shape) != size_text(expected):
        raise wrong(f"size of {name}", size_text(expected), size_text(found.shape))


def check_finite(name: str, found: Value) -> None:
    for part, numbers in _numbers(name, found):
        check_entries(part, numbers, 0, lambda run, unused: np.isfinite(run), "a finite number")


def check_min(name: str, found: Value, least: float) -> None:
    _check_bound(name, found, least, lambda run, bound: np.greater_equal(*exactly(run, bound)), "at least {}")


def check_max(name: str, found: Value, most: float) -> None:
    _check_bound(name, found, most, lambda run, bound: np.less_equal(*exactly(run, bound)), "at most {}")


def _check_bound(name: str, found: Value, bound: float, test: Test, wording: str) -> None:
    for part, numbers in _numbers(name, found):
        if numbers.dtype.kind == "c":
            raise wrong(part, "real numbers", "complex ones")
        check_entries(part, numbers, np.float32(bound) if numbers.dtype == np.float32 else bound, test, wording)


def _numbers(name: str, found: Value) -> list[tuple[str, Any]]:
    """The array, or else all those inside it, of which there must be one."""
    arrays = list(_arrays(name, found))
    if not arrays:
        raise wrong(name, "numbers", found)
    return arrays


def _arrays(name: str, value: Value) -> Iterator[tuple[str, Any]]:
    if value.is_numeric:
        yield name, value.data
    for part in value.parts(name):
        yield from _arrays(*part)


@dataclass(frozen=True)
class Comparison:
    """Class, size and entries must agree, at every depth."""

    rtol: float
    atol: float
    classed: Collection[str]  # paths with a `class` rule, which overrides the class of the numbers expected

    def check(self, name: str, found: Value, raw: Any) -> None:
        if found.data is None:
            raise RejectedError("broken_check", f"{name} is {found}, whose contents cannot be compared")
        expected = raw if isinstance(raw, Value) else as_value(name, raw, found)
        if not (name in self.classed and found.is_numeric and expected.is_numeric):
            check_class(name, found, expected.matlab_class)
        if found.matlab_class == "char" and found.shape[:1] == expected.shape[:1] == (1,):
            self._check_array(name, found, expected)  # the texts say more than their lengths
        if isinstance(found.data, dict) and isinstance(expected.data, dict):
            self._check_fields(name, found, expected)
        check_shape(name, found, expected.shape)
        if isinstance(found.data, list):
            self._check_elements(name, found, expected)
        elif not isinstance(found.data, dict):
            self._check_array(name, found, expected)

    def _check_array(self, name: str, found: Value, expected: Value) -> None:
        if found.data.size == expected.data.size or found.is_sparse or expected.is_sparse:  # else the sizes differ
            wanted = expected.data if expected.is_sparse else expected.data.reshape(found.data.shape)
            if found.matlab_class == "single":  # as in MATLAB, where single(0.1) == 0.1
                wanted = wanted.astype(np.complex64 if wanted.dtype.kind == "c" else np.float32, copy=False)
            if not is_small_and_equal(found.data, wanted):
                check_entries(name, found.data, wanted, lambda run, other: alike(run, other, self.rtol, self.atol))

    def _check_fields(self, name: str, found: Value, expected: Value) -> None:
        if found.data.keys() != expected.data.keys():
            raise wrong(f"fields of {name}", listing(map(str, expected.data)), listing(map(str, found.data)))
        for field, item in found.data.items():
            self.check(f"{name}.{field}", item, expected.data[field])

    def _check_elements(self, name: str, found: Value, expected: Value) -> None:
        first, count = "", 0
        for (part, item), wanted in zip(found.parts(name), expected.data):
            try:
                self.check(part, item, wanted)
            except RejectedError as difference:
                if difference.problem.cause != "wrong_result" or found.count == 1:
                    raise
                first, count = first or str(difference), count + 1
        if count:
            raise RejectedError("wrong_result", f"{first} (wrong elements of {name}: {count:,} of {found.count:,})")
