"""The one family of errors that users see, and helpers for wording them."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class RoostError(Exception):
    """Something that the user can mend. The message says what, and with which setting."""


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    matches = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = sorted(known)
    match = nearest(name, names)
    return f"Did you mean {match!r}?" if match else f"Known: {listing(names)}."


def listing(names: Iterable[str], most: int = 12) -> str:
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return (", ".join(every[:most]) or "none") + rest


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def size_text(megabytes: float) -> str:
    """A size as a setting would give it."""
    whole = round(megabytes)
    return f"{whole}MB" if 0 < whole < 1024 or (whole < 10240 and whole % 512) else f"{round(whole / 1024, 1):g}GB"


def time_text(seconds: float, *, exact: bool = False) -> str:
    """A time as a setting would give it, to two units. With `exact`, a short one keeps three digits."""
    if exact and seconds < 60:
        return f"{round(seconds, 3):.3g}s"
    minutes, rest = divmod(round(seconds), 60)
    parts = [(minutes // 60, "h"), (minutes % 60, "m")] if minutes >= 60 else [(minutes, "m"), (rest, "s")]
    return "".join(f"{amount}{unit}" for amount, unit in parts if amount) or "0s"
