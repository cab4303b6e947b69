"""The lists of HTCondor's `queue a, b from FILE`: commas or spaces part the cells, and the last takes the rest."""

import re
from collections.abc import Iterator, Sequence

from .files import PADDING, Row
from .numbers import syntax

QUEUE = "queue"  # as the table's `delimiter`

_SEPARATOR = re.compile(r"[ \t]*,[ \t]*|[ \t]+")
_OPTION = re.compile(r"--?[A-Za-z]")
_LISTED_FILES = re.compile(r"\S+ +\S+(\.[A-Za-z]\w*),\S+\1")  # 1 a.dat,b.dat


def queue_rows(text: str, first: int, width: int) -> Iterator[Row]:
    """With no width, the first row is a header and gives it."""
    for line, match in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n|\r|\n|$)", text), 1):
        row = match[1].strip(PADDING)
        if line >= first and row and not row.startswith("#"):
            cells = (row,) if width == 1 else tuple(_SEPARATOR.split(row, maxsplit=max(width - 1, 0)))
            width = width or len(cells)
            yield line, cells


def is_queue_list(as_csv: Sequence[Row], as_queue: Sequence[Row], width: int) -> bool:
    """Whether only HTCondor's reading gives every row its cells, and changes no row that has them without it."""
    complete = {line: cells[:width] for line, cells in as_csv if len(cells) >= width and not any(cells[width:])}
    if all(line in complete or cells[0].startswith("#") for line, cells in as_csv):
        return False
    if not as_queue or any(len(cells) != width for _line, cells in as_queue):
        return False
    changed = [complete[line] for line, cells in as_queue if complete.get(line, cells) != cells]
    if not all(map(_lists_files, changed)):
        return False
    # Where every row ends in several cells with a number among them, `columns` more likely lacks a name.
    rests = (_SEPARATOR.split(cells[-1]) for _line, cells in as_queue)
    is_number = syntax(".", grouped=False).fullmatch
    return not all(len(rest) > 1 and any(map(is_number, rest)) and not _OPTION.match(rest[0]) for rest in rests)


def has_two_readings(as_csv: Sequence[Row], width: int) -> bool:
    """Whether commas give every row its cells, but seem to stand within a list of files."""
    return bool(as_csv) and all(len(cells) == width and _lists_files(cells) for _line, cells in as_csv)


def _lists_files(cells: Sequence[str]) -> bool:
    return bool(_LISTED_FILES.fullmatch(",".join(cells)))
