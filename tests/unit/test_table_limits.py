"""Small files that unpack to more than a table can be."""

import tracemalloc
import zipfile

import openpyxl
import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.spec.tables.reader import Table, read_table

ROWS = "".join(f'<row r="{line}"><c r="A{line}"><v>{line}</v></c></row>' for line in range(2, 1002))


def text(value, place="A1"):
    return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'


@pytest.fixture
def read(tmp_path):
    def read(*rows):
        openpyxl.Workbook().save(tmp_path / "empty.xlsx")
        start = '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
        sheet = "".join([start, f"<row>{text('n')}</row>", *rows, "</sheetData></worksheet>"])
        with zipfile.ZipFile(tmp_path / "empty.xlsx") as empty, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as book:
            for name in empty.namelist():
                book.writestr(name, sheet if "sheet1" in name else empty.read(name), zipfile.ZIP_DEFLATED, 1)
        return read_table(Table("t.xlsx"), tmp_path / "t.xlsx", "table", 10_000)[0]

    return read


def test_a_stray_cell_far_to_the_right_is_no_row_and_takes_no_memory(read):
    tracemalloc.start()
    try:
        rows = read(ROWS, f'<row r="1005">{text("note", "XFD1005")}</row>')
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert rows == [{"n": line} for line in range(2, 1002)]
    assert peak < 30e6


@pytest.mark.parametrize(
    ("row", "times", "message"),
    [
        ("<row><c><v>1</v></c></row>", 1_100_000, "at most 1,048,576 rows on a sheet, found 1,100,001"),
        ('<row r="20000000"><c><v>1</v></c></row>', 1, "at most 1,048,576 rows"),
        ('<row><c r="XFD2"/></row>', 1300, "at most 20,000,000 cells"),
        ("<c/>", 10_000_001, "2,500,000 cells"),
        (f"<row>{'<c/>' * 20_000}</row>", 1, "at most 16,384 cells in a row"),
        (" " * 2**10, 101 * 2**10, "at most 100MB once unpacked, found 101MB"),
        (f"<row>{text('a' * 40_000, 'A2')}</row>", 1, "line 2: expected at most 32,767 characters in A2"),
    ],
    ids=["rows", "row number", "far cells", "cells", "long row", "bytes", "long cell"],
)
def test_a_workbook_beyond_a_limit_is_refused(read, row, times, message):
    with pytest.raises(RoostError, match=message):
        read(row * times)


def test_a_workbook_that_is_bloated_with_styles_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as book:
        book.writestr("xl/styles.xml", "<xf/>" * 600_000)
    with pytest.raises(RoostError, match="at most 500,000 XML tags of cell styles"):
        read_table(Table("t.xlsx"), tmp_path / "t.xlsx", "table", 10)


def test_a_text_file_beyond_a_limit_is_refused(tmp_path):
    file = tmp_path / "t.csv"
    file.write_text("a,b\n" + "1," * 200_000)
    with pytest.raises(RoostError, match="line 2: expected at most 100,000 cells in a row"):
        read_table(Table("t.csv"), file, "table", 10)
    file.write_text("n\n" + "a" * 200_000)
    with pytest.raises(RoostError, match="line 2: expected at most 131,072 characters"):
        read_table(Table("t.csv"), file, "table", 10)
    with file.open("a") as stream:
        stream.truncate(300 * 2**20)
    with pytest.raises(RoostError, match="at most 256MB, found 300MB"):
        read_table(Table("t.csv"), file, "table", 10)
