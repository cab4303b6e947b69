"""Columns of text as columns of values."""

from __future__ import annotations

import math
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from itertools import filterfalse
from typing import Any

from ..errors import RoostError

_MISSING = {"", "n/a", "na", "nan", "#n/a"}
_LOGICAL = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_OTHER = {".": ",", ",": "."}
_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # a fraction, or thousands
_SPACERS = " \xa0\u202f'\u2019"  # between thousands
_PLAIN = {mark: str.maketrans(mark, ".", other + _SPACERS) for mark, other in _OTHER.items()}
_LARGEST_EXACT_INTEGER = 2**53


class _CellError(Exception):
    """The cell, what was expected in its place, and the remedy."""


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def typed_columns(
    columns: Mapping[str, Sequence[str]],
    types: Mapping[str, str],
    decimal: str | None,
    delimiter: str | None,
    place: Callable[[int], str],
) -> list[Sequence[Any]]:
    """Each column's values. `place` names a row by its index, and a workbook has no delimiter."""
    present = {
        name: [cell for cell in cells if cell.lower() not in _MISSING]
        for name, cells in columns.items()
        if types.get(name, "number") == "number"
    }
    grouped = bool(decimal) or delimiter == ";"
    if not decimal and delimiter not in (";", "\t"):
        decimal = "."
    shown = {name: _shown_mark(cells) for name, cells in present.items()}
    marks = {mark for mark in shown.values() if mark}
    typed = []
    for name, cells in columns.items():
        try:
            values: Sequence[Any] | None = None
            if name in present:
                mark = decimal or _settle_mark(
                    present[name], shown[name], marks, delimiter == "\t" and name not in types
                )
                values = _numbers(present[name], mark, grouped or mark == shown[name], forced=name in types)
            elif types[name] == "logical":
                values = _logicals(cells)
        except _CellError as error:
            cell, expected, remedy = error.args
            raise RoostError(
                f"{place(cells.index(cell))}: expected {expected} in the column {name}, found {reprlib.repr(cell)}. "
                f"{remedy}, or set `types: {{{name}: text}}`."
            ) from None
        typed.append(cells if values is None else _with_gaps(values, cells))
    return typed


def _with_gaps(values: Sequence[Any], cells: Sequence[str]) -> Sequence[Any]:
    if len(values) == len(cells):
        return values
    remaining = iter(values)
    return [math.nan if is_missing(cell) else next(remaining) for cell in cells]


def _syntax(mark: str, grouped: bool, leading_zeros: bool = False) -> re.Pattern[str]:
    whole = "[0-9]+" if leading_zeros else "0|[1-9][0-9]*"
    if grouped:  # three groups at most: 192.168.100.200 is no number
        whole += f"|[1-9][0-9]{{0,2}}(?:[{_OTHER[mark]}{_SPACERS}][0-9]{{3}}){{1,2}}"
    no_list = "(?![0-9]+ [0-9 ]+$)"  # such as 128 256
    return re.compile(f"{no_list}[+-]?(?:(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?|[Ii]nf)")


def _shown_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark that a column of numbers shows beyond doubt."""
    joined = "".join(cells)
    for mark in _OTHER:
        shows = (mark in cell and not _EITHER.fullmatch(cell) for cell in cells)
        if mark in joined and any(shows) and all(map(_syntax(mark, grouped=True, leading_zeros=True).fullmatch, cells)):
            return mark
    return None


def _settle_mark(cells: Sequence[str], own: str | None, in_file: set[str], tabs: bool) -> str:
    """The decimal mark of a column: its own, or else that of the other columns."""
    if tabs and "." in in_file:  # then 1,2 is a list
        return "."
    if own:
        return own
    point, comma = (_syntax(mark, grouped=not tabs) for mark in ".,")
    marked = [cell for cell in cells if "." in cell or "," in cell]
    if not marked or not all(point.fullmatch(cell) or comma.fullmatch(cell) for cell in cells):
        return "."
    if not any(all(map(syntax.fullmatch, marked)) for syntax in (point, comma)):
        odd = next(cell for cell in marked if not (comma if "," in marked[0] else point).fullmatch(cell))
        raise _CellError(odd, "one decimal mark", "Write all its numbers alike")
    if tabs and not in_file and "." in marked[0]:
        return "."
    if len(in_file) == 1 and not (tabs and "." in marked[0]):
        return min(in_file)
    if doubtful := next(filter(_EITHER.fullmatch, marked), None):
        raise _CellError(
            doubtful, "a number with one reading", 'It may be a fraction or thousands: set `decimal` to "." or ","'
        )
    return "."


def _numbers(cells: Sequence[str], mark: str, grouped: bool, forced: bool) -> list[Any] | None:
    """Each cell's number, or None if the column is text."""
    odd = next(filterfalse(_syntax(mark, grouped, leading_zeros=forced).fullmatch, cells), None)
    if odd is None:
        plain = "\n".join(cells).translate(_PLAIN[mark]).split()  # in one call, for speed
        numbers = list(map(_number, plain))
        if None not in numbers:
            return numbers if numbers or forced else None
        odd = cells[numbers.index(None)]
    if forced:
        raise _CellError(odd, "a number that a double holds", "Mend the cell, check the table's `decimal`")
    return None


def _number(text: str) -> float | None:
    """None where a double would lose an integer's digits, or overflow."""
    number = float(text)
    if 0 < abs(number) < _LARGEST_EXACT_INTEGER:
        return int(number) if number.is_integer() and "." not in text else number
    digits = text.lstrip("+-")
    if not number:
        return 0 if text == "0" else number  # -0 keeps its sign
    if digits.isdigit():
        return int(number) if digits.lstrip("0") == str(_LARGEST_EXACT_INTEGER) else None
    return number if math.isfinite(number) or digits.isalpha() else None


def _logicals(cells: Sequence[str]) -> list[bool]:
    for cell in cells:
        if cell.lower() not in _LOGICAL:
            raise _CellError(cell, "true, false, yes, no, 1 or 0", "Mend the cell")
    return [_LOGICAL[cell.lower()] for cell in cells]
