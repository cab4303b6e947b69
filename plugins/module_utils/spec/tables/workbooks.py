"""Workbooks as numbered rows of text, within limits that bound the time and memory. Empty rows are left out."""

from __future__ import annotations

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import Any

from ...errors import RoostError, suggestion
from .files import PADDING, Row
from .numbers import Stored

_MOST_BYTES = 100 * 2**20  # of XML
_MOST_TAGS = 10_000_000  # four a cell, as Excel saves them
_MOST_ROWS = 1_048_576  # Excel's own limit, as are the next two
_LONGEST_CELL = 32_767
_MOST_COLUMNS = 16_384
_MOST_STYLE_TAGS = 500_000  # each takes as long as several cells
_MOST_PLACES = 20_000_000  # cells, with the empty ones to their left
_SAVE_LESS = "Copy the table alone to a new workbook, or save it as CSV."

_Filled = tuple[int, dict[int, str]]  # a row's line, and its cells that hold something, by column


def sheet_rows(data: bytes, sheet: str | None, first: int, least_width: int, source: str) -> list[Row]:
    """The rows of the named sheet, or of the first visible one with data, all of one length."""
    try:
        _check_size(data, source)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
            rows = _read_workbook(data, sheet, first, source)
    except (RoostError, MemoryError):
        raise
    except ImportError:
        raise RoostError(f"{source}: reading it needs openpyxl. Run `pip install openpyxl`, or save as CSV.") from None
    except Exception as error:  # a damaged file raises whatever the zip, XML or cell parser does
        raise RoostError(f"{source}: expected an .xlsx workbook ({error}). Save it again as .xlsx or CSV.") from None
    used = {column for _line, cells in rows for column in cells}
    # Named columns may stand anywhere on the sheet, and a note beyond an empty column is not one of them.
    if least_width and max(used, default=0) >= least_width:
        named = range(min(used), min(used) + least_width)
        if used.issuperset(named) and named.stop not in used:
            return [(line, tuple([cells.get(column, "") for column in named])) for line, cells in rows]
    # One empty column stands for a run of them, so that a stray cell far to the right costs nothing.
    columns = sorted(
        {*used, *(column - 1 for column in used if column), *range(min(least_width, max(used, default=0)))}
    )
    if len(rows) * len(columns) > _MOST_PLACES:
        raise _too_large(source, f"{_MOST_PLACES:,} cells", f"{len(rows):,} rows of {len(columns):,}")
    return [(line, tuple([cells.get(column, "") for column in columns])) for line, cells in rows]


def _too_large(source: str, limit: str, found: str) -> RoostError:
    return RoostError(f"{source}: expected at most {limit}, found {found}. {_SAVE_LESS}")


def _check_size(data: bytes, source: str) -> None:
    """Counting in the unpacked bytes takes a second, where parsing them could take minutes."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if part.filename.lower().endswith((".xml", ".rels"))]
        if (size := sum(part.file_size for part in parts)) > _MOST_BYTES:
            raise _too_large(source, f"{_MOST_BYTES >> 20}MB once unpacked", f"{size >> 20:,}MB")
        tags = 0
        for part in parts:
            text = archive.read(part)
            if part.filename.endswith("styles.xml") and text.count(b"<") > _MOST_STYLE_TAGS:
                raise _too_large(source, f"{_MOST_STYLE_TAGS:,} XML tags of cell styles", "more")
            if (rows := sum(map(text.count, (b"<row ", b"<row>", b"<row/")))) > _MOST_ROWS:
                raise _too_large(source, f"{_MOST_ROWS:,} rows on a sheet", f"{rows:,}")
            tags += text.count(b"<")
            if tags > _MOST_TAGS:
                raise _too_large(source, f"about {_MOST_TAGS // 4:,} cells in all its sheets", "more")
            start = 0
            for row in re.finditer(b"</row>", text):
                cells = (text.count(tag, start, row.start()) for tag in (b"<c ", b"<c>", b"<c/"))
                if row.start() - start > _MOST_COLUMNS and sum(cells) > _MOST_COLUMNS:
                    raise _too_large(source, f"{_MOST_COLUMNS:,} cells in a row", "more")
                start = row.end()


def _read_workbook(data: bytes, chosen: str | None, first: int, source: str) -> list[_Filled]:
    import openpyxl

    @cache
    def book(*, values: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)

    def rows_of(name: str, *, values: bool) -> Iterator[tuple[int, Any]]:
        sheet = book(values=values)[name]
        sheet.reset_dimensions()  # some programs record a wrong size
        yield from enumerate(sheet.iter_rows(min_row=first), first)

    names = [sheet.title for sheet in book(values=False).worksheets if chosen or sheet.sheet_state == "visible"]
    if chosen and chosen not in names:
        raise RoostError(f"{source}: the table's `sheet`, {chosen!r}, names no sheet. {suggestion(chosen, names)}")
    names = [chosen] if chosen else names
    sheets = (
        (name, list(_read_sheet(rows_of(name, values=False), rows_of(name, values=True), source))) for name in names
    )
    filled = ((name, rows) for name, rows in sheets if rows)
    name, rows = next(filled, ("", []))
    is_cover = all(list(cells) == [0] and " " in cells[0] for _line, cells in rows)
    if is_cover and (other := next(filled, None)):
        raise RoostError(
            f"{source}: expected a table on the sheet {name!r}, found what may be notes. "
            f"Set the table's `sheet` to {name!r} or {other[0]!r}."
        )
    return rows


def _read_sheet(
    formulas: Iterator[tuple[int, Any]], saved: Iterator[tuple[int, Any]], source: str
) -> Iterator[_Filled]:
    """Formulas and their saved values take a pass each. The second goes only as far as the last formula."""
    from openpyxl.cell.read_only import EMPTY_CELL

    places = characters = 0
    for line, row in formulas:
        places += len(row)
        if line > _MOST_ROWS:
            raise _too_large(source, f"{_MOST_ROWS:,} rows on a sheet", "more")
        if places > _MOST_PLACES:
            limit = f"{_MOST_PLACES:,} cells, with the empty ones to their left"
            raise _too_large(source, limit, f"more by line {line}, which has {len(row):,}")
        written = [cell for cell in row if cell is not EMPTY_CELL]
        if any(cell.data_type == "f" for cell in written):
            results = next((cells for number, cells in saved if number == line), ())
            written = [_saved(cell, results[cell.column - 1], source) for cell in written]
        cells = {cell.column - 1: text for cell in written if (text := _cell_text(cell, source))}
        characters += sum(map(len, cells.values()))
        if characters > _MOST_BYTES:  # the file holds a repeated text only once
            raise _too_large(source, f"{_MOST_BYTES >> 20}MB of text", "more")
        if cells:
            yield line, cells


def _saved(formula: Any, cell: Any, source: str) -> Any:
    if formula.data_type == "f" and cell.value is None and cell.data_type != "str":
        raise RoostError(
            f"{source}, line {formula.row}: expected a value in {formula.coordinate}, found a formula that was "
            "never calculated. Open the workbook in Excel or LibreOffice, and save it."
        )
    return cell


def _cell_text(cell: Any, source: str) -> str:
    """The cell as a CSV file would hold it, but with all the digits of a number."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (int, float)):
        return Stored(_number_text(value, cell.number_format or ""))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if len(text := str(value)) > _LONGEST_CELL:
        raise RoostError(
            f"{source}, line {cell.row}: expected at most {_LONGEST_CELL:,} characters in {cell.coordinate}, found "
            f"{len(text):,}. Put them in a file, and name that in the campaign's `inputs`."
        )
    return text.replace("_x000D_\n", "\n").replace("\r\n", "\n").strip(PADDING)


def _number_text(number: float, number_format: str) -> str:
    """With the zeros that its format shows: 007, or 1.10."""
    if isinstance(number, int) and re.fullmatch("00+", number_format):
        return str(number).zfill(len(number_format))
    decimals = re.fullmatch(r"(?:#,##)?0\.(0+)(?:_.)?(?:;.*)?", number_format)
    if decimals and float(shown := f"{number:.{len(decimals[1])}f}") == number:
        return shown
    return str(number)
