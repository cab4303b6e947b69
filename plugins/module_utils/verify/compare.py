"""The rules for one value, and differences described in MATLAB's terms."""

from collections.abc import Collection, Iterator, Mapping, Sequence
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

_RULES = ("class", "shape", "finite", "min", "max", "equals")


def _check_class(name: str, found: Value, expected: str) -> None:
    if found.matlab_class != expected:
        raise wrong(f"class of {name}", expected, found.matlab_class)


def _check_shape(name: str, found: Value, expected: Sequence[int]) -> None:
    if found.shape != expected and size_text(found.shape) != size_text(expected):
        raise wrong(f"size of {name}", size_text(expected), size_text(found.shape))


def _check_bound(name: str, found: Value, bound: float, holds: Test, wording: str) -> None:
    for part, numbers in _numbers(name, found):
        if numbers.dtype.kind == "c":
            raise wrong(part, "real numbers", "complex ones")
        limit = np.float32(bound) if numbers.dtype == np.float32 else bound
        check_entries(part, numbers, limit, lambda run, other: holds(*exactly(run, other)), wording)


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

    def apply(self, name: str, found: Value, rules: Mapping[str, Any]) -> list[str]:
        """Check a variable by its own rules, and name those that it has passed."""
        if "class" in rules:
            _check_class(name, found, rules["class"])
        if "shape" in rules:
            _check_shape(name, found, rules["shape"])
        if rules.get("finite"):
            for part, numbers in _numbers(name, found):
                check_entries(part, numbers, 0, lambda run, unused: np.isfinite(run), "a finite number")
        if "min" in rules:
            _check_bound(name, found, rules["min"], np.greater_equal, "at least {}")
        if "max" in rules:
            _check_bound(name, found, rules["max"], np.less_equal, "at most {}")
        if "equals" in rules:
            self.check(name, found, rules["equals"])
        return [rule for rule in _RULES if rule in rules and (rule != "finite" or rules[rule])]

    def check(self, name: str, found: Value, raw: Any) -> None:
        if found.data is None:
            raise RejectedError("broken_check", f"{name} is {found}, whose contents cannot be compared")
        expected = raw if isinstance(raw, Value) else as_value(name, raw, found)
        if not (name in self.classed and found.is_numeric and expected.is_numeric):
            _check_class(name, found, expected.matlab_class)
        if found.matlab_class == "char" and found.shape[:1] == expected.shape[:1] == (1,):
            self._check_array(name, found, expected)  # the texts say more than their lengths
        if isinstance(found.data, dict) and isinstance(expected.data, dict):
            self._check_fields(name, found, expected)
        _check_shape(name, found, expected.shape)
        if isinstance(found.data, list):
            self._check_elements(name, found, expected)
        elif not isinstance(found.data, dict):
            self._check_array(name, found, expected)

    def _check_array(self, name: str, found: Value, expected: Value) -> None:
        if found.data.size == expected.data.size or found.is_sparse or expected.is_sparse:  # else the sizes differ
            right = expected.data if expected.is_sparse else expected.data.reshape(found.data.shape)
            if found.matlab_class == "single":  # as in MATLAB, where single(0.1) == 0.1
                right = right.astype(np.complex64 if right.dtype.kind == "c" else np.float32, copy=False)
            if not is_small_and_equal(found.data, right):
                check_entries(name, found.data, right, lambda run, other: alike(run, other, self.rtol, self.atol))

    def _check_fields(self, name: str, found: Value, expected: Value) -> None:
        if found.data.keys() != expected.data.keys():
            raise wrong(f"fields of {name}", listing(map(str, expected.data)), listing(map(str, found.data)))
        for field, item in found.data.items():
            self.check(f"{name}.{field}", item, expected.data[field])

    def _check_elements(self, name: str, found: Value, expected: Value) -> None:
        first, count = "", 0
        for (part, item), other in zip(found.parts(name), expected.data):
            try:
                self.check(part, item, other)
            except RejectedError as difference:
                if difference.problem.cause != "wrong_result" or found.count == 1:
                    raise
                first, count = first or str(difference), count + 1
        if count:
            raise RejectedError("wrong_result", f"{first} (wrong elements of {name}: {count:,} of {found.count:,})")
