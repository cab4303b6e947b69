"""The lists of HTCondor's `queue a, b from FILE`: commas or spaces part the cells, and the last takes the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .table_files import PADDING, Row
from .table_numbers import syntax

QUEUE = "queue"  # as the table's `delimiter`

_SEPARATOR = re.compile(r"[ \t]*,[ \t]*|[ \t]+")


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
    fitting = {line: cells[:width] for line, cells in as_csv if len(cells) >= width and not any(cells[width:])}
    if all(line in fitting or cells[0].startswith("#") for line, cells in as_csv):
        return False
    if not as_queue or any(len(cells) != width or fitting.get(line, cells) != cells for line, cells in as_queue):
        return False
    # Where every row ends in several cells with a number among them, `columns` more likely lacks a name.
    rests = (_SEPARATOR.split(cells[-1]) for _line, cells in as_queue)
    return not all(len(rest) > 1 and any(map(syntax(".", grouped=False).fullmatch, rest)) for rest in rests)
