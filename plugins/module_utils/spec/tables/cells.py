"""Columns of text as columns of values."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Any

from ...errors import RoostError
from ..values import as_text
from .doubts import Doubt, may_be_lists, may_be_spaced_lists, odd_cell, serial_date
from .numbers import EITHER, LOGICAL_WORDS, MISSING, Stored, is_missing, logical, numbers, syntax

_DECLARED_LOGICAL = {**LOGICAL_WORDS, "vero": True, "yes": True, "1": True, "no": False, "0": False}
_ONE_READING = "a number with one reading", 'It may be a fraction or thousands: set `decimal` to "." or ","'


@dataclass(frozen=True)
class Column:
    """What a column's values do not show."""

    kind: str = "text"  # or number, or logical
    is_declared: bool = False  # in `types`
    mark: str = "."
    written: Sequence[tuple[int, str]] = ()  # the cells that differ from their value's shortest text, by row
    doubt: str = ""  # the message to stop with, if it has two readings and reaches a task
    either: Sequence[str] = ()  # a cell such as 1.200 and one such as 1,200, whose values rest on an inferred mark


class _CellError(Exception):
    """Has the parts of a Doubt."""


def typed_columns(
    columns: Mapping[str, Sequence[str]],
    types: Mapping[str, str],
    decimal: str | None,
    delimiter: str | None,
    place: Callable[[int], str],
) -> list[tuple[Sequence[Any], Column]]:
    """Each column's values. `place` names a row by its index, and a workbook has no delimiter."""
    present = {
        name: [cell for cell in cells if cell.lower() not in MISSING]
        for name, cells in columns.items()
        if types.get(name, "number") == "number"
    }
    shown = {name: _shown_mark(cells) for name, cells in present.items()}
    marks = {mark for mark in shown.values() if mark}

    def message(name: str, doubt: Doubt | None) -> str:
        if doubt is None:
            return ""
        return (
            f"{place(columns[name].index(doubt.cell))}: expected {doubt.expected} in the column {name}, "
            f"found {reprlib.repr(str(doubt.cell))}. {doubt.remedy}, or set `types: {{{name}: text}}`."
        )

    def read(name: str) -> tuple[Sequence[Any], Column]:
        cells, is_declared = columns[name], name in types
        if types.get(name) == "logical":
            return _logicals(cells), Column("logical", is_declared)
        if name not in present:
            return cells, Column(is_declared=True)
        if not is_declared and all(logical(cell) is not None for cell in cells):
            return _logicals(cells), Column("logical")
        mark = decimal or "."
        if not decimal and delimiter in (";", "\t"):
            mark = _settle_mark(present[name], shown[name], marks, delimiter == "\t" and not is_declared)
        is_settled = bool(decimal) or delimiter == ";" or mark == shown[name]
        found = _numbers(present[name], mark, is_declared)
        if found is None or (
            not is_declared and (may_be_spaced_lists(present[name]) or (not is_settled and may_be_lists(present[name])))
        ):
            return cells, Column(mark=mark, doubt=message(name, odd_cell(cells, mark)))
        doubt = None if is_declared else serial_date(name, present[name], found)
        if not is_settled and delimiter != "\t" and marks == {","}:  # which a comma file or a workbook should not have
            doubt = next((Doubt(cell, *_ONE_READING) for cell in _either(present[name])), doubt)
        either = _either(present[name]) if not decimal and delimiter in (";", "\t") else []
        return _with_gaps(found, cells), Column("number", is_declared, mark, doubt=message(name, doubt), either=either)

    typed: list[tuple[Sequence[Any], Column]] = []
    for name, cells in columns.items():
        try:
            values, column = read(name)
        except _CellError as error:
            raise RoostError(message(name, Doubt(*error.args))) from None
        if column.kind == "text":
            typed.append((list(map(str, values)), column))
        else:
            typed.append((values, replace(column, written=as_written(_with_mark(cells, column.mark), values))))
    return typed


def as_written(cells: Sequence[str], values: Sequence[Any]) -> list[tuple[int, str]]:
    return [(row, str(cell)) for row, (cell, value) in enumerate(zip(cells, values)) if cell != as_text(value)]


def _either(cells: Sequence[str]) -> list[str]:
    """The first cell with each mark that may be a fraction or thousands."""
    first: dict[str, str] = {}
    for cell in filter(EITHER.fullmatch, cells):
        if not isinstance(cell, Stored):
            first.setdefault(cell[-4], cell)
    return list(first.values())


def _with_gaps(values: Sequence[Any], cells: Sequence[str]) -> Sequence[Any]:
    if len(values) == len(cells):
        return values
    remaining = iter(values)
    return [math.nan if is_missing(cell) else next(remaining) for cell in cells]


def _with_mark(cells: Sequence[str], mark: str) -> Sequence[str]:
    return cells if mark == "." else [cell.replace(".", mark) if isinstance(cell, Stored) else cell for cell in cells]


def _shown_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark that a column of numbers shows beyond doubt."""
    cells = [cell for cell in cells if not isinstance(cell, Stored)]
    joined = "".join(cells)
    for mark in ".,":
        shows = (mark in cell and not EITHER.fullmatch(cell) for cell in cells)
        if mark in joined and any(shows) and all(map(syntax(mark, grouped=True, leading_zeros=True).fullmatch, cells)):
            return mark
    return None


def _settle_mark(cells: Sequence[str], own: str | None, in_file: set[str], tabs: bool) -> str:
    """The decimal mark of a column: its own, or else that of the other columns."""
    if tabs and "." in in_file:  # then 1,2 may be a list
        return "."
    if own:
        return own
    point, comma = (syntax(mark, grouped=not tabs) for mark in ".,")
    marked = [cell for cell in cells if "." in cell or "," in cell]
    if not marked:
        return "."
    if not all(point.fullmatch(cell) or comma.fullmatch(cell) for cell in cells):
        return "," if all(map(comma.fullmatch, marked)) and not all(map(point.fullmatch, marked)) else "."
    if not any(all(map(each.fullmatch, marked)) for each in (point, comma)):
        odd = next(cell for cell in marked if not (comma if "," in marked[0] else point).fullmatch(cell))
        raise _CellError(odd, "one decimal mark", "Write all its numbers alike")
    if not tabs and not all(map(point.fullmatch, marked)):  # 1.200.000
        return ","
    if not tabs and not all(map(comma.fullmatch, marked)):
        return "."
    if tabs and not in_file and "." in marked[0]:
        return "."
    if len(in_file) == 1 and not (tabs and "." in marked[0]):
        return min(in_file)
    if doubtful := next(filter(EITHER.fullmatch, marked), None):
        raise _CellError(doubtful, *_ONE_READING)
    return "."


def _numbers(cells: Sequence[str], mark: str, is_declared: bool) -> list[Any] | None:
    """Each cell's number, or None if the column is text."""
    marked = _with_mark(cells, mark)
    odd = next(filterfalse(syntax(mark, grouped=True, leading_zeros=is_declared).fullmatch, marked), None)
    if odd is None:
        found = numbers(marked, mark)
        if None not in found:
            return found if found or is_declared else None
        odd = cells[found.index(None)]
    if is_declared:
        raise _CellError(odd, "a number that a double holds", "Mend the cell, check the table's `decimal`")
    return None


def _logicals(cells: Sequence[str]) -> list[bool]:
    for cell in cells:
        if cell.lower() not in _DECLARED_LOGICAL:
            raise _CellError(cell, "true, false, yes, no, 1 or 0", "Mend the cell")
    return [_DECLARED_LOGICAL[cell.lower()] for cell in cells]
