"""The setting `table`, and its file as rows of named, typed values."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import RoostError, counted, suggestion
from . import fields, shapes
from .table_cells import typed_columns
from .table_files import SAMPLE, Row, sheet_rows, text_rows
from .table_header import find_header, is_comment

_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")


@dataclass(frozen=True)
class Table:
    path: str
    columns: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    header: int | None = None


def _title(raw: Any, where: str) -> str:
    return fields.text(str(raw) if isinstance(raw, int) and not isinstance(raw, bool) else raw, where)


def _encoding(raw: Any, where: str) -> str:
    name = fields.text(raw, where)
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise fields.wrong(where, "the name of an encoding, such as cp1252 or utf-16", raw) from None
    return name


def _delimiter(raw: Any, where: str) -> str:
    parse = fields.matching(r'[^\w"\r\n\0]', 'one character, such as ";", or the word tab')
    return "\t" if raw in ("tab", r"\t") else parse(raw, where)


_FIELDS: dict[str, fields.Parser[Any]] = {
    "path": fields.text,
    "columns": fields.list_of(fields.text, may_be_empty=False),
    "types": fields.mapping_of(_title, fields.one_of("text", "number", "logical")),
    "encoding": _encoding,
    "delimiter": _delimiter,
    "decimal": fields.matching("[.,]", '"." or ","'),
    "sheet": _title,
    "header": fields.count,
}
_table = fields.record("table", _FIELDS, required=["path"])


@shapes.like(fields.text, _table)
def parse_table(raw: Any, where: str) -> Table:
    if isinstance(raw, str):
        return Table(fields.text(raw, where))
    if not isinstance(raw, Mapping):
        raise fields.wrong(where, "a file's path, or a mapping with the key 'path'", raw)
    return Table(**_table(raw, where))


def read_table(table: Table, file: Path, where: str, most_rows: int) -> list[dict[str, Any]]:
    """The rows in the file's order. In a column of numbers, a missing value is NaN."""
    source = f"{where}: {table.path}"
    rows, delimiter = _open(table, file, source)
    head = list(islice(rows, SAMPLE))
    titles, start = _titles(table, head, source)
    names = _names(titles)
    lines, body = _body(chain(head[start:], rows), titles, source, most_rows)
    cells = {name: [row[index] for row in body] for index, name in names.items()}
    types = {_find(title, cells, f"{where}.types"): kind for title, kind in table.types.items()}
    columns = typed_columns(cells, types, table.decimal, delimiter, lambda index: f"{source}, line {lines[index]}")
    return [dict(zip(cells, values)) for values in zip(*columns)]


def column_name(title: str) -> str:
    """A MATLAB identifier for a column's title, with its capitals."""
    if re.fullmatch(fields.IDENTIFIER, title.strip()):
        return title.strip()
    letters = "".join(char for char in unicodedata.normalize("NFKD", title) if not unicodedata.combining(char))
    name = re.sub(r"[^A-Za-z0-9_]+", "_", letters).strip("_")
    return (name if name[:1].isalpha() else f"x{name}")[:63]


def _open(table: Table, file: Path, source: str) -> tuple[Iterator[Row], str | None]:
    """The rows that hold something, from the line `header` on, and what separates their cells."""
    suffix = Path(table.path).suffix.lower()
    if suffix in _OTHER_WORKBOOKS:
        raise RoostError(f"{source}: expected a text table or .xlsx, found {suffix}. Save it as .xlsx or CSV.")
    try:
        data = file.read_bytes()
    except OSError as error:
        raise RoostError(f"{source}: cannot read {file}: {error.strerror}.") from None
    if suffix in (".xlsx", ".xlsm"):
        return iter(sheet_rows(data, table.sheet, table.header or 1, source)), None
    return text_rows(_decode(data, table.encoding, source), table.delimiter, table.header or 1, table.columns, source)


def _decode(data: bytes, encoding: str, source: str) -> str:
    remedy = "Save it as CSV UTF-8, or set the table's `encoding`, such as cp1252 or utf-16."
    expected = f"expected text in {encoding.removesuffix('-sig')}"
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = len(data[: getattr(error, "start", 0) + 1].splitlines())
        raise RoostError(f"{source}, line {line}: {expected}, found other bytes. {remedy}") from None
    if "\0" in text:
        raise RoostError(f"{source}: {expected}, found zero bytes. {remedy}")
    return text.removeprefix("\ufeff")


def _titles(table: Table, head: list[Row], source: str) -> tuple[Sequence[str], int]:
    """The columns' titles, and the index of the first row of values."""
    if not head:
        remedy = f" from line {table.header} on. Check the table's `header`" if table.header else ""
        raise RoostError(f"{source}: expected a table, found nothing{remedy}.")
    if table.header:
        if head[0][0] != table.header:
            raise RoostError(f"{source}, line {table.header}: expected titles, found none. Check the table's `header`.")
        return table.columns or head[0][1], 1
    if not table.columns:
        index = find_header(head, source)
        return head[index][1], index + 1
    wanted = [column_name(title).lower() for title in table.columns]
    for index, (_line, cells) in enumerate(head):  # a bare list that has its header after all
        if [column_name(cell).lower() for cell in cells if cell] == wanted:
            return table.columns, index + 1
        if not is_comment(cells):
            return table.columns, index
    return table.columns, len(head)


def _names(titles: Sequence[str]) -> dict[int, str]:
    """A distinct name for each column that has a title. A title that is already a name keeps it."""
    names: dict[int, str] = {}
    taken = {""}
    repeats: dict[str, int] = {}
    for index, title in sorted(enumerate(titles), key=lambda pair: column_name(pair[1]) != pair[1]):
        if title:
            name = base = column_name(title)
            while name in taken:
                repeats[base] = repeats.get(base, 1) + 1
                name = f"{base[:55]}_{repeats[base]}"
            names[index] = name
            taken.add(name)
    return dict(sorted(names.items()))


def _body(rows: Iterable[Row], titles: Sequence[str], source: str, most: int) -> tuple[list[int], list[Sequence[str]]]:
    """The rows of values and their lines. Only empty cells at the end may make a row's length differ."""
    width = len(titles)
    needed = max((index + 1 for index, title in enumerate(titles) if title), default=0)
    lines: list[int] = []
    body: list[Sequence[str]] = []
    for line, cells in islice(rows, most + 1):
        if len(cells) != width and (len(cells) < needed or any(cells[needed:])):
            raise RoostError(
                f"{source}, line {line}: expected {counted(width, 'cell')}, found {len(cells):,}. Give each row a cell "
                "for every column and quote cells that hold the separator, or set the table's `delimiter` or `header`."
            )
        lines.append(line)
        body.append(cells)
    if len(body) > most:
        raise RoostError(f"{source}: expected at most {counted(most, 'row')}, found more. Split it between campaigns.")
    if not body:
        raise RoostError(f"{source}: expected rows below the header, found none. With no header, set `columns`.")
    return lines, body


def _find(title: str, names: Mapping[str, object], where: str) -> str:
    """The column that a title means: an exact match, or else the only one that differs in capitals."""
    wanted = column_name(title)
    matches = [wanted] if wanted in names else [name for name in names if name.lower() == wanted.lower()]
    if len(matches) > 1:
        raise RoostError(f"{where}: {title!r} could be {' or '.join(matches)}. Write it with that column's capitals.")
    if not matches:
        raise RoostError(f"{where}: {title!r} names no column. {suggestion(wanted, names)}")
    return matches[0]
