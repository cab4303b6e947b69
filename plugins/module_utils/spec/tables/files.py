"""Delimited text as numbered rows of text. Empty rows are left out."""

from __future__ import annotations

import contextlib
import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter

from ...errors import RoostError

Row = tuple[int, tuple[str, ...]]  # the line that it starts on, and its cells

SAMPLE = 200  # rows that settle the separator and the header
PADDING = " \t\xa0\u202f\u3000\u200b\ufeff"
_MOST_CELLS = 100_000  # in a row
_DELIMITERS = "\t;,"  # on a tie, the first
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+,[0-9]+(?:[eE][+-]?[0-9]+)?")


def text_rows(
    text: str, delimiter: str | None, first: int, columns: Sequence[str], source: str
) -> tuple[Iterator[Row], str]:
    """The rows from the line `first` on, and their separator."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if hint := re.match(r'"?sep=([^\w"\n])"?[,;\t ]*\n', text, re.IGNORECASE):  # Excel's way to name it
        delimiter, text = delimiter or hint[1], text[hint.end() - 1 :]
    text = "".join(text.split("\n", first - 1)[first - 1 :])
    delimiter = delimiter or _find_delimiter(text[:1_000_000], first, len(columns), source)
    return _split(text, delimiter, first, source), delimiter


def _split(text: str, delimiter: str, first: int, source: str) -> Iterator[Row]:
    if '" ' in text and delimiter != " ":  # a strict reader allows no space after a closing quote
        mark = re.escape(delimiter)
        text = re.sub(rf'(?<![^{mark}\n]) *("[^"]*(?:""[^"]*)*") *(?![^{mark}\n])', r"\1", text)
    lines = map(itemgetter(0), re.finditer(r".*\n|.+", text))  # StringIO would take four bytes a character
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = first
    try:
        for raw in reader:
            if len(raw) > _MOST_CELLS:
                raise RoostError(
                    f"{source}, line {line}: expected at most {_MOST_CELLS:,} cells in a row, found {len(raw):,}. "
                    "Give each task a line of its own, and its data through `inputs`."
                )
            cells = tuple([cell.strip(PADDING) for cell in raw])
            if any(cells):
                yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise RoostError(
                f"{source}, line {line}: expected at most {csv.field_size_limit():,} characters in a cell, found more. "
                "Close its quote or, if it is that long, put it in a file and name that in the campaign's `inputs`."
            ) from None
        raise RoostError(
            f"{source}, line {line}: expected a quote that opens a cell to be closed at the cell's end ({error}). "
            "Close it and double each quote inside the cell, or set the table's `delimiter`."
        ) from None


def _find_delimiter(text: str, first: int, columns: int, source: str) -> str:
    """The separator that splits the rows most evenly."""
    samples = {delimiter: _sample(text, delimiter, first) for delimiter in _DELIMITERS}
    if columns < 2 and _is_one_column_of_decimals(samples[";"], columns) and '"' not in text:
        return ";"
    scores = {delimiter: _evenness(rows, columns) for delimiter, rows in samples.items()}
    best = [delimiter for delimiter, score in scores.items() if score == max(scores.values())]
    if not scores[best[0]]:  # one column, or ragged: the first row tells
        return next((mark for mark, rows in samples.items() if rows and len(rows[0][1]) > 1), ",")
    if best == [";", ","]:
        rows = [cells for _line, cells in samples[";"]]
        in_titles = [] if columns else [cell.replace(", ", "") for cell in rows.pop(0)]
        in_values = [cell for cells in rows for cell in cells if not _DECIMAL_COMMA.fullmatch(cell)]
        if any("," in cell for cell in in_titles + in_values):
            raise RoostError(
                f"{source}, line {samples[';'][0][0]}: expected one separator, found that semicolons and commas both "
                'split the rows evenly. Set the table\'s `delimiter` to ";" or ",".'
            )
    return best[0]


def _sample(text: str, delimiter: str, first: int) -> list[Row]:
    """The first rows but for comments, as far as they can be read with this separator."""
    rows = []
    with contextlib.suppress(RoostError):
        for row in islice(_split(text, delimiter, first, ""), SAMPLE):
            if not row[1][0].startswith("# "):
                rows.append(row)
    return rows


def _evenness(rows: list[Row], columns: int) -> int:
    """How many rows have the usual number of cells, less those among and below them that are not split."""
    widths = [len(cells) for _line, cells in rows]
    split = Counter(width for width in widths if width > max(1, columns - 1))
    if not split:
        return 0
    usual, times = split.most_common(1)[0]
    if times == 1 and widths[0] == 1:
        return 0
    return max(0, times - widths[widths.index(usual) :].count(1))


def _is_one_column_of_decimals(rows: list[Row], columns: int) -> bool:
    """Whether commas stand only inside numbers, below a title or in a list that has none."""
    with_commas = [cells for _line, cells in rows if "," in cells[0]]
    return (
        bool(with_commas)
        and (bool(columns) or "," not in rows[0][1][0])
        and all(len(cells) == 1 and _DECIMAL_COMMA.fullmatch(cells[0]) for cells in with_commas)
    )
