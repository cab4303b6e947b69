"""Cells and rows that give a table two readings."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .table_numbers import SIGN, Stored, is_missing, logical, numbers, syntax

_FORMULA_ERROR = re.compile(r"#(?:DIV/0!|[A-Z]{3,7}[!?])|Err:5[0-9][0-9]")
# Such as 89+, <0.01, 5 mg, $3, (4) or 1D-3.
_NEARLY_A_NUMBER = re.compile(rf"[^\w\s]{{0,2}} ?{SIGN}?[.,]?[0-9][0-9., ]*(?:[dD]{SIGN}?[0-9]+| ?[^0-9]{{1,8}})?")
_AMOUNT = re.compile(rf"{SIGN}?(?:[$€£¥]\s?{SIGN}?[0-9][0-9.,\s]*|[0-9][0-9.,\s]*[%$€£¥])")
_DATE_TITLE = re.compile(r"(?:^|_)(?:date|datum|day|dob|born)(?:_|$)|(?-i:[a-z]Date)", re.IGNORECASE)
_CODE = re.compile(r"\+?(?:0[0-9]+|[0-9]{16,})")  # digits that a number would lose
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b.*|sum(?:me|a)?:?|gesamt.*|totaal:?|totale:?", re.IGNORECASE)
_MEAN = re.compile(r"(?:mean|average|avg|mittelwert|moyenne):?", re.IGNORECASE)
_LAST_ROWS = 4  # in which totals are looked for


class Doubt(NamedTuple):
    cell: str
    expected: str
    remedy: str


def odd_cell(cells: Sequence[str], mark: str) -> Doubt | None:
    """The first cell that keeps a column from being numbers or logicals, unless it is plainly text."""
    present = [cell for cell in cells if not is_missing(cell)]
    distinct = dict.fromkeys(present)
    if error := next(filter(_FORMULA_ERROR.fullmatch, distinct), None):
        return Doubt(error, "a value", "Mend its formula, leave it empty if it is missing")
    words = {cell for cell in distinct if logical(cell) is not None}
    if words and 2 * sum(cell in words for cell in present) >= len(distinct) - len(words):
        return Doubt(next(cell for cell in cells if cell not in words), "TRUE or FALSE", "Mend the cell or its row")

    if present and all(map(_AMOUNT.fullmatch, distinct)):
        return Doubt(present[0], "a plain number", "Save it without its sign, as 12 or 0.12 for 12%")

    is_number = syntax(mark, grouped=True).fullmatch
    fitting = [cell for cell in distinct if isinstance(cell, Stored) or is_number(cell)]
    if any(map(_CODE.fullmatch, distinct)) and not any(mark in cell for cell in fitting):
        return None
    good = {cell for cell, number in zip(fitting, numbers(fitting, mark)) if number is not None}
    if may_be_lists(present) and len(good) == len(distinct):
        listed = next(cell for cell in present if "," in cell)
        return Doubt(listed, "one reading", 'It may be a list or thousands: set `decimal` to "." for thousands')
    odd = [cell for cell in distinct if cell not in good]
    other = "," if mark == "." else "."
    if odd and all(other in cell and syntax(other, grouped=True).fullmatch(cell) for cell in odd):
        return Doubt(odd[0], "a number", f'Set `decimal` to "{other}" if that is its decimal mark')
    others = sum(not _NEARLY_A_NUMBER.fullmatch(cell) for cell in odd)
    if odd and good and 2 * sum(cell in good for cell in present) >= others:
        return Doubt(odd[0], "a number", "Mend the cell, leave it empty if it is missing, delete a row that is no task")
    return None


def serial_date(name: str, cells: Sequence[str], found: Sequence[float]) -> Doubt | None:
    """Dates that have lost their format are Excel's count of days, here from 1954 to 2064."""
    if found and _DATE_TITLE.search(name) and all(20_000 < number < 60_000 for number in found):
        remedy = f"It may be Excel's number for a date: format it as a date, set `types: {{{name}: number}}`"
        return Doubt(cells[0], "a date, or a number with one reading", remedy)
    return None


def may_be_lists(cells: Sequence[str]) -> bool:
    """Whether all that looks like grouped thousands looks as much like a list of sizes, such as 128,256."""
    groups = [cell.split(",") for cell in cells if "," in cell]

    def are_sizes(parts: Sequence[str]) -> bool:
        if not all(part.isdecimal() and part[0] != "0" and len(part) < 4 for part in parts):
            return False
        return len(parts[0]) == 3 or all(math.log2(int(part)).is_integer() for part in parts)

    return bool(groups) and all(map(are_sizes, groups))


def are_units(first: str, odd: Sequence[str]) -> bool:
    """Whether the first row has units. `first` is its first cell, and `odd` are those that stand above numbers."""
    words = [cell for cell in odd if not (is_missing(cell) or _NEARLY_A_NUMBER.fullmatch(cell))]
    is_unnamed = bool(re.fullmatch(r"\W*(?:units?\W*)?", first, re.IGNORECASE))
    return len(words) == len(odd) and len(words) >= (1 if is_unnamed else 2)


def rows_of_totals(cells: Mapping[str, Sequence[str]], values: Sequence[Sequence[Any]]) -> Iterator[int]:
    """The last rows that are headed as totals or not at all, and hold the sum or mean of the numbers above."""
    columns = list(cells.values())
    count = len(columns[0])
    numeric = [column for column in values if type(column[0]) in (int, float)]
    for row in range(max(1, count - _LAST_ROWS), count):
        heads = [column[row] for column in columns if column[row] and column[row] not in column[:row]]
        named = [column[row] for column in columns if column[row]]
        is_total, is_mean = (any(map(words.fullmatch, heads)) for words in (_TOTAL, _MEAN))
        is_unnamed = not columns[0][row] and row == count - 1 > 1 and all(columns[0][:row])
        if not (is_total or is_mean or is_unnamed):
            continue
        has_gaps = len(named) < min(sum(bool(column[above]) for column in columns) for above in range(row))
        if (is_total and has_gaps) or any(_sums_up(column, row, is_mean) for column in numeric):
            yield row


def _sums_up(column: Sequence[float], row: int, as_mean: bool) -> bool:
    """As far as rounding allows. Zeros show nothing, and nor does the mean of a constant."""
    above = [number for number in column[:row] if math.isfinite(number)]
    if not any(above) or (as_mean and len(set(above)) == 1):
        return False
    return math.isclose(column[row], sum(above) / (len(above) if as_mean else 1), rel_tol=0.01)
