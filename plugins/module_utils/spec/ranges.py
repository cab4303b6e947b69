"""The values of `sweep` and `split`, which can be counted and looked up without being listed."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..errors import RoostError
from . import fields, shapes, values

_MOST_SPLIT_NUMBERS = 10_000_000


@dataclass(frozen=True)
class Listed:
    items: list[Any]

    @property
    def count(self) -> int:
        return len(self.items)

    def at(self, index: int) -> Any:
        return self.items[index]


@dataclass(frozen=True)
class Steps:
    """Counted in the decimals that were typed, so that the third step of 0.1 is 0.3 and the end is not missed."""

    first: int
    step: int
    denominator: int  # of both
    count: int

    def at(self, index: int) -> float:
        number = self.first + index * self.step
        return number if self.denominator == 1 else number / self.denominator


@dataclass(frozen=True)
class Runs:
    """Consecutive numbers in `count` runs, whose lengths differ by at most one."""

    first: int
    numbers: int
    count: int

    def at(self, index: int) -> list[int]:
        length, longer = divmod(self.numbers, self.count)
        start = self.first + index * length + min(index, longer)
        return list(range(start, start + length + (index < longer)))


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
def parse_sweep(raw: Any, where: str) -> Listed | Steps:
    if not isinstance(raw, dict):
        return Listed(_listed(raw, where))
    given = _steps(raw, where)
    step = given.get("step", Fraction(1))
    if not step or (given["to"] - given["from"]) / step < 0:
        raise fields.wrong(f"{where}.step", f"a step that leads from {raw['from']} to {raw['to']}", raw.get("step", 1))
    first = given["from"]
    denominator = first.denominator * step.denominator
    return Steps(int(first * denominator), int(step * denominator), denominator, (given["to"] - first) // step + 1)


@shapes.like(_runs)
def parse_split(raw: Any, where: str) -> Runs:
    given = _runs(raw, where)
    numbers = given["to"] - given["from"] + 1
    if not given["into"] <= numbers <= _MOST_SPLIT_NUMBERS:
        raise RoostError(
            f"{where}: expected from {given['into']:,} (one for each task) to {_MOST_SPLIT_NUMBERS:,} numbers, "
            f"found {max(numbers, 0):,}. Mend from, to or into."
        )
    return Runs(given["from"], numbers, given["into"])
