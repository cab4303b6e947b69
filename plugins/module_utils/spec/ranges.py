"""The values of `sweep` and `split`, which can be counted and looked up without being listed."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..errors import RoostError
from . import fields, shapes, values

_MOST_SPLIT_NUMBERS = 10_000_000


@dataclass(frozen=True)
class Axis:
    count: int
    at: Callable[[int], Any]


@shapes.takes(type=["number", "string"])
def _number(raw: Any, where: str) -> Fraction:
    number = values.value(raw, where)
    if isinstance(number, bool) or not isinstance(number, (int, float)) or not math.isfinite(number):
        raise fields.wrong(where, "a number", raw)
    return Fraction(repr(number))


@shapes.takes(type=["integer", "string"])
def _integer(raw: Any, where: str) -> int:
    number = _number(raw, where)
    if number.denominator != 1:
        raise fields.wrong(where, "a whole number", raw)
    return int(number)


_listed = fields.list_of(values.value, may_be_empty=False)
_steps = fields.record("range", dict.fromkeys(("from", "to", "step"), _number), required=["from", "to"])
_runs = fields.record("split", {"from": _integer, "to": _integer, "into": fields.count}, ["from", "to", "into"])


@shapes.like(_listed, _steps)
def parse_sweep(raw: Any, where: str) -> Axis:
    """A range is counted in the decimals that were typed, so that the third step of 0.1 is 0.3, and may end it."""
    if not isinstance(raw, dict):
        return Axis(len(items := _listed(raw, where)), items.__getitem__)
    given = _steps(raw, where)
    step = given.get("step", Fraction(1))
    if not step or (given["to"] - given["from"]) / step < 0:
        raise fields.wrong(f"{where}.step", f"a step that leads from {raw['from']} to {raw['to']}", raw.get("step", 1))
    scale = given["from"].denominator * step.denominator
    first, stride, count = int(given["from"] * scale), int(step * scale), (given["to"] - given["from"]) // step + 1
    return Axis(count, lambda index: first + index * stride if scale == 1 else (first + index * stride) / scale)


@shapes.like(_runs)
def parse_split(raw: Any, where: str) -> Axis:
    """Consecutive numbers in runs, whose lengths differ by at most one."""
    given = _runs(raw, where)
    numbers = given["to"] - given["from"] + 1
    if not given["into"] <= numbers <= _MOST_SPLIT_NUMBERS:
        raise RoostError(
            f"{where}: expected from {given['into']:,} (one for each task) to {_MOST_SPLIT_NUMBERS:,} numbers, "
            f"found {max(numbers, 0):,}. Mend from, to or into."
        )
    length, longer = divmod(numbers, given["into"])

    def start(index: int) -> int:
        return int(given["from"] + index * length + min(index, longer))

    return Axis(given["into"], lambda index: list(range(start(index), start(index + 1))))
