"""How a table's cells write numbers, logicals and missing values."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

MISSING = {"", "n/a", "na", "nan", "#n/a"}
# As Excel writes them in English, German, French, Spanish, Portuguese and Dutch.
LOGICAL_WORDS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "waar"), True),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), False),
}
_MINUSES = "\u2212\u2010\u2011\u2012\u2013\uff0d"
SIGN = f"[+{_MINUSES}-]"
EITHER = re.compile(rf"{SIGN}?[1-9][0-9]{{0,2}}[.,][0-9]{{3}}")  # a fraction, or thousands

_OTHER = {".": ",", ",": "."}
_SPACERS = " \xa0\u2009\u202f'\u2019"  # between thousands
_PLAIN = {
    mark: str.maketrans(mark + _MINUSES, "." + "-" * len(_MINUSES), other + _SPACERS) for mark, other in _OTHER.items()
}
_LARGEST_EXACT_INTEGER = 2**53


class Stored(str):
    """A cell that a workbook holds as a number. It has a decimal point, whatever the cells of text have."""

    __slots__ = ()


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def logical(cell: str) -> bool | None:
    """A word of another language counts only in capitals, since it may as well be a condition's name."""
    word = cell.lower()
    return LOGICAL_WORDS.get(word) if word in ("true", "false") or cell.isupper() else None


@cache
def syntax(mark: str, grouped: bool, leading_zeros: bool = False) -> re.Pattern[str]:
    whole = "[0-9]+" if leading_zeros else "0|[1-9][0-9]*"
    if grouped:
        no_address = r"(?!(?:[0-9]+\.){3})"  # such as 192.168.100.200
        whole += f"|{no_address}[1-9][0-9]{{0,2}}(?:[{_OTHER[mark]}{_SPACERS}][0-9]{{3}}){{1,4}}"
    digits = f"(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return re.compile(f"{SIGN}?(?:{digits}(?:[eE]{SIGN}?[0-9]+)?|[Ii]nf(?:inity)?)")


def plain(cell: str, mark: str) -> str:
    """A number with its own digits, as programs read it: with a point, a hyphen and no groups."""
    return cell.translate(_PLAIN[mark])


def numbers(cells: Sequence[str], mark: str) -> list[Any]:
    """Of cells that have the syntax. None where a double would lose an integer's digits, or overflow."""
    return list(map(_number, plain("\n".join(cells), mark).split()))  # in one call, for speed


def _number(text: str) -> float | None:
    number = float(text)
    if 0 < abs(number) < _LARGEST_EXACT_INTEGER:
        return int(number) if number.is_integer() and "." not in text else number
    digits = text.lstrip("+-")
    if not number:
        return 0 if text == "0" else number  # -0 keeps its sign
    if digits.isdigit():
        return int(number) if digits.lstrip("0") == str(_LARGEST_EXACT_INTEGER) else None
    return number if math.isfinite(number) or digits.isalpha() else None
