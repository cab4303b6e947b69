"""Rows that may be no tasks: units, totals, notes and comments."""

from __future__ import annotations

import math
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from .doubts import is_a_value
from .numbers import is_missing

_Statistic = Callable[[Sequence[float]], float]
_Columns = Sequence[Sequence[Any]]

_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b.*|sum(?:me|a)?:?|gesamt.*|totaal:?|totale:?", re.IGNORECASE)
_MEAN = re.compile(r"(?:mean|average|avg|mittelwert|moyenne):?", re.IGNORECASE)
# These may as well name a condition or a method, so every number in the row has to bear them out.
_HEADS: dict[str, tuple[_Statistic, ...]] = {
    r"(?:sub-?)?tota(?:ls?|le|al)|sum(?:me|ma|a)?|somm[ae]|\w*gesamt\w*|итого|всего|[Σ∑]|[合总總][計计]": (sum,),
    r"mean|average|avg|mittelwert|durchschnitt|moyenne|media|promedio|gemiddelde|平均": (statistics.fmean,),
    r"all|overall": (sum, statistics.fmean),
    r"median": (statistics.median,),
    r"sd|std|stdev|standard deviation": (statistics.stdev, statistics.pstdev),
}
_HEAD = re.compile(rf"(?:\w+ )?(?:{'|'.join(f'({words})' for words in _HEADS)})(?:[ :.].*)?", re.IGNORECASE)
_FURTHER_HEAD = re.compile(r"(?:n|count|min(?:imum)?|max(?:imum)?|sem?|var(?:iance)?|range):?", re.IGNORECASE)
_COMMENT = re.compile(r"#(?![0-9a-fA-F]{6}$)")  # but no colour
_LAST_ROWS = 10  # in which a footer is looked for
_MOST_HEADS = 20  # above those, in each of the first two columns


def are_units(first: str, above_numbers: Sequence[str]) -> bool:
    """Whether the first row has units. `first` is its first cell."""
    filled = [cell for cell in above_numbers if not is_missing(cell)]
    if any(map(is_a_value, filled)):
        return False
    if re.fullmatch(r"\W*(?:(?:units?|name|text|string)\W*)?", first, re.IGNORECASE):
        return bool(filled)
    return len(filled) == len(above_numbers) > 1


def commented_rows(firsts: Sequence[str]) -> list[int]:
    """Those that begin with `#`, unless all do."""
    rows = [row for row, cell in enumerate(firsts) if cell[:1] == "#" and _COMMENT.match(cell)]
    rows = [row for row in rows if not (is_missing(firsts[row]) or firsts[row].endswith(("!", "?")))]
    return rows if len(rows) < sum(not is_missing(cell) for cell in firsts) else []


def rows_of_notes(columns: _Columns) -> range:
    """The last rows, if each has only a sentence where the others have a name and further cells."""
    firsts = columns[0]
    start = count = len(firsts)
    while start and " " in firsts[start - 1] and not any(column[start - 1] for column in columns[1:]):
        start -= 1
    if start == count or start < 2 or any(" " in cell for cell in firsts[:start]):
        return range(0)
    return range(start, count if any(all(column[:start]) for column in columns[1:]) else start)


def rows_of_totals(columns: _Columns, values: _Columns) -> Iterator[tuple[int, int]]:
    """Each row that sums up others, and the `footer` that would leave it out, or 0 if tasks follow it."""
    count = len(columns[0])
    numeric = [column for column in values if type(column[0]) in (int, float)]
    texts = [column for column in values if isinstance(column[0], str)]
    last, notes = range(max(1, count - _LAST_ROWS), count), rows_of_notes(columns)
    heads = (islice(filter(_HEAD.fullmatch, dict.fromkeys(column)), _MOST_HEADS) for column in texts[:2])
    earlier = {column.index(head) for column, found in zip(texts, heads) for head in found}

    def is_summary(row: int) -> bool:
        words = (_TOTAL, _HEAD, _FURTHER_HEAD)
        return not columns[0][row] or any(each.fullmatch(column[row]) for column in texts for each in words)

    for row in sorted({*earlier, *last}):
        is_last = row in last and all(is_summary(below) or below in notes for below in range(row + 1, count))
        start = row
        while start > max(2, row - _LAST_ROWS) and columns[0][start - 1] and is_summary(start - 1):
            start -= 1
        is_near_end = is_last or 0 < row >= count - 4
        ends = {start, row}
        if any(_sums_up(row, end, columns, texts, numeric, is_near_end=is_near_end) for end in ends):
            yield row, count - start if is_last else 0


def _sums_up(row: int, end: int, columns: _Columns, texts: _Columns, numeric: _Columns, *, is_near_end: bool) -> bool:
    """The rows before `end`, or as the first row all the others."""
    heads = [column[row] for column in texts if column[row] and column.index(column[row]) == row]
    is_total, is_mean = (any(map(words.fullmatch, heads)) for words in (_TOTAL, _MEAN))
    is_unnamed = not columns[0][row] and row == len(columns[0]) - 1 > 1 and all(columns[0][:row])
    named = [
        list(_HEADS.values())[head.lastindex - 1] for head in map(_HEAD.fullmatch, heads) if head and head.lastindex
    ]
    if not (is_total or is_unnamed or named):
        return False
    filled = [column for column in numeric if math.isfinite(column[row])]

    def fits(*kinds: _Statistic, tolerance: float = 0.01) -> list[bool]:
        found = (_is_statistic(column[row], column[:end] or column[1:], kinds, tolerance) for column in filled)
        return [each for each in found if each is not None]

    if is_near_end:
        if is_total and sum(bool(column[row]) for column in columns) < min(
            sum(map(bool, cells)) for cells in islice(zip(*columns), row)
        ):
            return True
        if ((is_total or is_unnamed) and any(fits(sum))) or (is_mean and any(fits(statistics.fmean))):
            return True
    if (row or len(columns[0]) - 1) < 2:
        return False
    # A total that was typed, or misses a new row, is only near the sum.
    tolerance = 0.2 if is_total and is_near_end and row > 2 else 0.01
    kinds = [kind for each in named for kind in each] or [statistics.fmean]
    found = fits(*kinds, tolerance=tolerance)
    if len(found) == 1 and not is_total:  # one number often fits by chance
        return row > 2 and sum in kinds and fits(sum) == [True]
    return set(found) == {True}


def _is_statistic(number: float, column: Sequence[float], kinds: Sequence[_Statistic], tolerance: float) -> bool | None:
    """As far as rounding allows. None where the numbers show nothing: zeros, or a constant."""
    others = [each for each in column if math.isfinite(each)]
    if not any(others) or (len(others) > 1 and set(others) == {number}) or (len(set(others)) == 1 and sum not in kinds):
        return None
    _whole, _point, decimals = repr(number).removesuffix(".0").partition(".")
    rounding = min(0.5 * 10 ** -len(decimals), 0.05 * abs(number)) if decimals.isdigit() else 0
    try:
        return any(math.isclose(number, kind(others), rel_tol=tolerance, abs_tol=rounding) for kind in kinds)
    except (OverflowError, statistics.StatisticsError):
        return None
