"""Cells that give a column two readings."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from .numbers import SIGN, Stored, is_missing, logical, numbers, syntax

_FORMULA_ERROR = re.compile(r"#[¡¿]?(?:[^\Wa-z0-9]{3,9}(?:/0)?[!?])|Err:5[0-9][0-9]")
# Such as 89+, <0.01, 5 mg, $3, (4) or 1D-3.
_NEARLY_A_NUMBER = re.compile(rf"[^\w\s]{{0,2}} ?{SIGN}?[.,]?[0-9][0-9., ]*(?:[dD]{SIGN}?[0-9]+| ?[^0-9]{{1,8}})?")
_AMOUNT = re.compile(rf"{SIGN}?(?:[$€£¥]\s?{SIGN}?[0-9][0-9.,\s]*|[0-9][0-9.,\s]*[%$€£¥])")
_DATE_TITLE = re.compile(r"(?:^|_)(?:date|datum|day|dob|born)(?:_|$)|(?-i:[a-z]Date)", re.IGNORECASE)
_CODE = re.compile(r"\+?(?:0[0-9]+|[0-9]{16,})")  # digits that a number would lose
_LAKHS = re.compile(r"(?=.*,0)[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}(?:\.[0-9]+)?")  # 1,00,000
_SPACED = re.compile(r"[0-9]+(?: (?!000)[0-9]+)+")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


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
        remedy = "Mend the cell or its row, set its `types` to logical if it means one of them"
        return Doubt(next(cell for cell in cells if cell not in words), "TRUE or FALSE", remedy)

    if present and all(map(_AMOUNT.fullmatch, distinct)):
        return Doubt(present[0], "a plain number", "Save it without its sign, as 12 or 0.12 for 12%")

    if lakhs := next(filter(_LAKHS.fullmatch, distinct), None):
        return Doubt(lakhs, "a plain number", "Save it without its groups")

    is_number = syntax(mark, grouped=True).fullmatch
    numeric = [cell for cell in distinct if isinstance(cell, Stored) or is_number(cell)]
    if any(map(_CODE.fullmatch, distinct)) and not any(mark in cell for cell in numeric):
        return None
    good = {cell for cell, number in zip(numeric, numbers(numeric, mark)) if number is not None}
    if may_be_lists(present) and len(good) == len(distinct):
        listed = next(cell for cell in present if "," in cell)
        return Doubt(listed, "one reading", 'It may be a list or thousands: set `decimal` to "." for thousands')
    if may_be_spaced_lists(present):
        spaced = [cell for cell in distinct if " " in cell]
        if len(spaced) == len(distinct) and (
            len(good) < len(spaced) or all(_are_sizes(cell.split()) for cell in spaced)
        ):
            return None
        if len(good) == len(distinct):
            return Doubt(spaced[0], "one reading", "It may be a list or thousands: set its `types` to number")
        good.difference_update(spaced)
    odd = [cell for cell in distinct if cell not in good]
    other = "," if mark == "." else "."
    marked = [cell for cell in odd if "," in cell or "." in cell]
    if marked and all(map(syntax(other, grouped=True).fullmatch, marked)):
        if len(marked) == len(odd):
            return Doubt(odd[0], "a number", f'Set `decimal` to "{other}" if that is its decimal mark')
        good.update(marked)
        odd = [cell for cell in odd if cell not in good]
    if any(isinstance(cell, Stored) for cell in good) and (date := next(filter(_ISO_DATE.fullmatch, odd), None)):
        return Doubt(date, "a number", "Excel may have made a date of it: give the column's cells one format")
    others = sum(not _NEARLY_A_NUMBER.fullmatch(cell) for cell in odd)
    has_digits = not all(map(str.isalpha, good))  # Inf beside Sup is a word
    if odd and has_digits and 2 * sum(cell in good for cell in present) >= others:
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
    return bool(groups) and all(map(_are_sizes, groups))


def may_be_spaced_lists(cells: Sequence[str]) -> bool:
    """Whether plain spaces may part numbers, as in 1 200. In 10 000 or 1 250,5 they group thousands."""
    spaced = [cell for cell in cells if " " in cell]
    return bool(spaced) and all(map(_SPACED.fullmatch, spaced))


def _are_sizes(parts: Sequence[str]) -> bool:
    if not all(part.isdecimal() and part[0] != "0" and len(part) < 4 for part in parts):
        return False
    return len(parts[0]) == 3 or all(math.log2(int(part)).is_integer() for part in parts)


def is_a_value(cell: str) -> bool:
    """Whether a cell among numbers is more likely one of them than a unit."""
    return bool(_FORMULA_ERROR.fullmatch(cell) or (_NEARLY_A_NUMBER.fullmatch(cell) and not cell.startswith("1/")))
