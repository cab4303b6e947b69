"""Which of a table's first rows holds the columns' titles."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Sequence
from statistics import median_high

from ...errors import RoostError
from .files import Row
from .numbers import SIGN, is_missing, logical

_NUMBER, _WITH_DIGITS, _WORDS = "number", "text with digits", "words"
_USUAL_TITLE = re.compile(
    r"(?:[a-z]+[ _])*(?:id|name|label|file(?:name)?|path|folder|subj(?:ect)?|participant|patient|sample|session|case"
    r"|site|condition|group|model|method|dataset|input)s?(?:[ _]?id)?",
    re.IGNORECASE,
)


def find_header(rows: Sequence[Row], source: str) -> int:
    """The index of the first row that is no title or comment."""
    index = next(index for index in range(len(rows)) if not _is_preamble(rows[index], rows[index + 1 :], source))
    line, cells = rows[index]
    kinds = list(map(_kind, cells))
    below = [list(map(_kind, row)) for _line, row in rows[index + 1 : index + 2]]
    is_numbered_alike = _WITH_DIGITS in kinds and any(_shape(cells) == _shape(row) for _line, row in rows[index + 1 :])
    if is_numbered_alike or (_NUMBER in kinds and kinds[0] != _WORDS and kinds in below):
        raise RoostError(f"{source}, line {line}: expected the columns' titles, found values {_such_as(rows[index])}")
    return index


def header_doubt(rows: Sequence[Row], source: str) -> str:
    """Why the first of these rows may be values, if the campaign names none of its cells. Empty if it is a header."""
    line, cells = rows[0]
    columns = [
        [row[index] for _line, row in rows[1:] if row[index:] and _kind(row[index])] for index in range(len(cells))
    ]
    heads_numbers = any(
        _kind(title) and not title[0].isdigit() and 2 * sum(map(_is_typed, below)) > len(below)
        for title, below in zip(cells, columns)
    )
    if (heads_numbers or any(map(_is_usual_title, cells, columns))) and not any(map(_is_typed, cells)):
        return ""
    expected = "expected titles that the campaign names"
    spaced = " Cells that spaces part take `delimiter: queue`." if len(cells) == 1 and " " in cells[0] else ""
    return f"{source}, line {line}: {expected}, found what may be values, {_such_as(rows[0])}{spaced}"


def may_be_titles(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a list that `columns` names begins with other titles, such as subject above sub-01 and sub-02."""
    return all(_kind(cell) in (_WORDS, None) for cell in rows[0]) and any(
        below and _is_usual_title(title, below) and _WORDS not in map(_kind, below) for title, *below in zip(*rows)
    )


def _is_usual_title(title: str, below: Sequence[str]) -> bool:
    """But not null_model above full_model, or patient above control."""
    *before, last = re.split("[ _]", title.lower())
    others = [re.split("[ _]", cell.lower()) for cell in below]
    if before and any(words[1:] and words[-1] == last for words in others):
        return False
    if last.rstrip("s") in ("case", "patient") and (["control"] in others or ["controls"] in others):
        return False
    return bool(_USUAL_TITLE.fullmatch(title))


def _such_as(row: Row) -> str:
    line, cells = row
    return (
        f"such as {reprlib.repr(str(next(filter(None, cells))))}. "
        f"Name the columns with the table's `columns`, or set `header: {line}` if these are titles."
    )


def _is_typed(cell: str) -> bool:
    return _kind(cell) == _NUMBER or logical(cell) is not None


def _shape(cells: Sequence[str]) -> list[str]:
    return [re.sub("[0-9]+", "0", cell) for cell in cells if cell]


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0] == "#" and not any(cells[1:]))


def _is_preamble(row: Row, below: Sequence[Row], source: str) -> bool:
    if not below:
        return False
    cells, filled = row[1], _filled(row)
    usual = median_high(map(_filled, below[len(below) // 2 :]))  # the later rows are surely values
    if is_comment(cells) and (filled != usual or usual == 1 or is_comment(below[0][1])):
        return True
    if filled == 1 < usual and cells[0]:
        return True
    # The header would be the next row about as full as the values: an index column has no title.
    start = next(index for index, other in enumerate(below) if _filled(other) >= min(usual, max(usual - 1, filled + 1)))
    is_header = _looks_like_header(below[start:])
    if is_header is False:
        return False
    if 2 * filled <= usual or len(cells) < usual or len(cells) > len(below[start][1]) == len(below[-1][1]):
        return bool(is_header) or 2 * filled <= usual or _gap(row, below[0])
    if filled < usual:
        return bool(is_header and cells[0])
    return _is_wide_title(row, below, bool(is_header), source)


def _is_wide_title(row: Row, below: Sequence[Row], header_follows: bool, source: str) -> bool:
    """A title with as many cells as the table must show it by other signs."""
    line, cells = row
    following = below[0][0]
    is_prose = is_comment(cells) or _words(row) >= 3 * _filled(row)
    stands_apart = _gap(row, below[0]) and not (below[1:] and _gap(below[0], below[1]))
    if header_follows and (is_comment(cells) or (stands_apart and _words(row) > _words(below[0]))):
        return True
    if header_follows + is_prose + stands_apart > 1:
        raise RoostError(
            f"{source}, line {line}: expected one header, found that this line and line {following} could both be it. "
            f"Set the table's `header` to {line} or {following}."
        )
    return False


def _looks_like_header(rows: Sequence[Row]) -> bool | None:
    """Whether the first row differs in kind from the values below it. None when all are words."""
    verdict = None
    for index, cell in enumerate(rows[0][1]):
        kind = _kind(cell)
        others = {_kind(cells[index]) for _line, cells in rows[1:] if index < len(cells)} - {None}
        if kind == _NUMBER or (kind == _WITH_DIGITS and kind in others) or len(rows) == 1:
            return False
        if kind and others and kind not in others:
            verdict = True
    return verdict


def _kind(cell: str) -> str | None:
    if is_missing(cell):
        return None
    if not re.search("[0-9]", cell):
        return _WORDS
    return _NUMBER if re.fullmatch(f"{SIGN}?[0-9.,]+(?:[eE][+-]?[0-9]+)?", cell) else _WITH_DIGITS


def _gap(row: Row, following: Row) -> bool:
    return following[0] > row[0] + 1 + "".join(row[1]).count("\n")


def _words(row: Row) -> int:
    return len(" ".join(row[1]).split())


def _filled(row: Row) -> int:
    return sum(map(bool, row[1]))
