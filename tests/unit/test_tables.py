import datetime
import math
import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils.errors import RoostError
from plugins.module_utils.spec.tables.reader import column_name, parse_table, read_table

CLEAN = [{"id": "007", "dose": 0.5, "n": 3}, {"id": "012", "dose": 1.25, "n": 40}]
LIST = {"path": "t.txt", "columns": ["a", "b"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.fixture(scope="module")
def read(folder):
    def read(content=None, path="t.csv", most=100, **options):
        if content is not None:
            (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(parse_table({"path": path, **options}, "table"), folder / path, "table", most)[0]

    return read


def workbook(file, **sheets):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return book


@pytest.mark.parametrize(
    "above",
    ["", "\n \n", "Doses\n", "Doses|||\n|||\n", "# a, b; c\n# d, e, f\n", "Doses, May\n\n", "Doses\nBy:|me|\n\n"],
)
@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), ("\t", "."), (";", "."), (";", ","), ("\t", ",")])
@pytest.mark.parametrize(
    "body",
    [
        "id|dose|n\n007|0.5|3\n012|1.25|40",
        "id|dose|n\r\n\r\n007|0.5|3\r\n||\r\n012|1.25|40\r\n\r\n",
        "id|dose|n||\r007|0.5|3||\r012|1.25|40||\r",
        ' id | "dose" |n\n "007" | 0.5 |3\xa0\n012|"1.25"| 40.0\n',
        "|id|dose|n\n0|007|0.5|3\n1|012|1.25|40\n",
    ],
)
def test_ways_to_save_give_the_clean_rows(read, above, delimiter, mark, body):
    assert read("\ufeff" + (above + body).replace("|", delimiter).replace(".", mark)) == CLEAN


@pytest.mark.parametrize(
    ("content", "options", "columns"),
    [
        ("sep=|\na|b\n1|2\n", {}, {"a": [1], "b": [2]}),
        ("a b\n1  2\n", {"delimiter": " "}, {"a": [1], "b": [2]}),
        ("s\n\nann\nb;c\n", {}, {"s": ["ann", "b;c"]}),
        ("x\n0,5\n2\n1,5\n", {}, {"x": [0.5, 2, 1.5]}),
        ("Our seeds\n\nseed\n1\n2\n", {}, {"seed": [1, 2]}),
        ("# a list\ns1\ns2\n", {"columns": ["s"]}, {"s": ["s1", "s2"]}),
        ("S\ns1\n", {"columns": ["s"]}, {"s": ["s1"]}),
        ("a;1,5\nb;2,5\n", {"columns": ["s", "x"]}, {"s": ["a", "b"], "x": [1.5, 2.5]}),
        ('"Big" study\nold,older\n1,2\n', {"columns": ["a", "b"], "header": 2}, {"a": [1], "b": [2]}),
        ("s;dose, mg\na;1,5\n", {}, {"s": ["a"], "dose_mg": [1.5]}),
        ("s,tags\na,x;y\nb,z;w\n", {}, {"s": ["a", "b"], "tags": ["x;y", "z;w"]}),
        (",s\n0,a\n1,b\n", {}, {"s": ["a", "b"]}),
        ("s,g,\nann,x,late\nbob,y,\n", {}, {"s": ["ann", "bob"], "g": ["x", "y"]}),
        ("# x,y\n1,2\n3,4\n", {}, {"x": [1, 3], "y": [2, 4]}),
        ("a b,a_b,A_b,a_b,年\n1,2,3,4,5", {}, {"a_b_3": [1], "a_b": [2], "A_b": [3], "a_b_2": [4], "x": [5]}),
        ("a;b\n1,234;0,5\n", {}, {"a": [1.234], "b": [0.5]}),
        ("a;b\n1.234;1.000,5\n", {}, {"a": [1234], "b": [1000.5]}),
        ("a;b\n1 250,5;128 256\n", {}, {"a": [1250.5], "b": ["128 256"]}),
        ('a,b\n"1,250.5","128,256"\n', {}, {"a": [1250.5], "b": ["128,256"]}),
        ("a;b\n1.234;1\n", {"decimal": "."}, {"a": [1.234], "b": [1]}),
        ("a\tb\n1.234\t1\n", {}, {"a": [1.234], "b": [1]}),
        ("a\tb\n0.5\t1,2\n", {}, {"a": [0.5], "b": ["1,2"]}),
        ('a,b\n"1,5",1\n', {}, {"a": ["1,5"], "b": [1]}),
        ("a,b\n1,1\n9007199254740993,1e999\n", {}, {"a": ["1", "9007199254740993"], "b": ["1", "1e999"]}),
        ("a,b,c\n1_0,\u0663,-Inf\n", {}, {"a": ["1_0"], "b": ["\u0663"], "c": [-math.inf]}),
        ("a\tb\tc\n1\tF\tn/a\nn/a\tn/a\t\n", {}, {"a": [1, math.nan], "b": ["F", "n/a"], "c": ["n/a", ""]}),
        (
            "A,B b,c\n007,1,Yes\n",
            {"types": {"a": "number", "b B": "text", "c": "logical"}},
            {"A": [7], "B_b": ["1"], "c": [True]},
        ),
        ("s\né\n".encode("utf-16"), {"encoding": "utf-16"}, {"s": ["é"]}),
        ("s\tn\r\né\t3\r\n".encode("utf-16"), {}, {"s": ["é"], "n": [3]}),
        ("x\ny\n", {"columns": ["x"]}, {"x": ["x", "y"]}),
        ("a.dat 10\n# later\nb.dat\t20\n", LIST, {"a": ["a.dat", "b.dat"], "b": [10, 20]}),
        ("1, a.dat\n2, a.dat, b.dat\n", LIST, {"a": [1, 2], "b": ["a.dat", "a.dat, b.dat"]}),
        ("1 -v x\r\n2,-q y\r\n", LIST, {"a": [1, 2], "b": ["-v x", "-q y"]}),
        ("my a.dat, 1\nmy b.dat, 2\n", LIST, {"a": ["my a.dat", "my b.dat"], "b": [1, 2]}),
        ("a, b\nc\n", {**LIST, "columns": ["a"]}, {"a": ["a, b", "c"]}),
        ("a.dat -n 5\nb.dat -n 6\n", LIST, {"a": ["a.dat", "b.dat"], "b": ["-n 5", "-n 6"]}),
        ("1 a.dat\n2 a.dat,b.dat\n", LIST, {"a": [1, 2], "b": ["a.dat", "a.dat,b.dat"]}),
        ("a;b\n1.200.000;1\n3.400;2\n", {}, {"a": [1200000, 3400], "b": [1, 2]}),
        ("a\n1 200\n", {"types": {"a": "number"}}, {"a": [1200]}),
        ("s 1 2\n", {**LIST, "delimiter": "queue"}, {"a": ["s"], "b": ["1 2"]}),
    ],
)
def test_readings(read, content, options, columns):
    rows = read(content, **options)
    assert [(name, [row[name] for row in rows]) for name in rows[0]] == list(columns.items())


@pytest.mark.parametrize("delimiter", ",;\t")
def test_text_arrives_unchanged(read, delimiter):
    texts = ["$(X) $$(X)", "{{ 1 }} {x}", "5% `ls`", 'a" ,"b";\tc', "é\n\n# 年\n", "=1+1", "a\u2028b"]
    lines = [f'{index}{delimiter}"' + text.replace('"', '""') + '"' for index, text in enumerate(texts)]
    assert [row["text"] for row in read("\n".join([f"n{delimiter}text", *lines]))] == texts


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_doubles_arrive_bit_for_bit(read, numbers):
    rows = read("\n".join(["x", "-0", *map(repr, numbers)]))
    assert [float(row["x"]).hex() for row in rows] == [number.hex() for number in (-0.0, *numbers)]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a;b\nx;1\ny;1,234\n", {}, r"t.csv, line 3: .*'1,234'.*`decimal`"),
        ("a;b\nx;1.234\n", {}, r"line 2: .*'1.234'.*`decimal`"),
        ("a\tb\n0,5\t1.234\n", {}, r"line 2: .*'1.234'.*`decimal`"),
        ("a;b\nx;1,5\ny;2.5\n", {}, r"line 3: expected one decimal mark"),
        ("a;b,c\n1;2,3\n", {}, r"line 1: .*`delimiter`"),
        ("Doses, May\n\ns,n\na,1\n", {}, r"line 1: .*`header` to 1 or 3"),
        ("1,2\n3,4\n", {}, r"line 1: .*`columns`"),
        ('a,b\n"x\ny",1\n1,2,3\n', {}, r"line 4: expected 2 cells, found 3"),
        ("a;b\n1;2\n3\n", {}, r"line 3: expected 2 cells, found 1"),
        ("a,b\n1,2,3\n4,5,6\n", {}, r"line 2: expected 2 cells, found 3"),
        ('a,b\n1,"x\n2,y\n', {}, r"line 2: expected a quote"),
        ('a;b\n1;"x\n2;"y"\n', {}, r"line 2: expected a quote"),
        ("s\né\n".encode("cp1252"), {}, r"line 2: expected text in utf-8.*`encoding`"),
        ("s\na\n".encode("utf-16-le"), {"encoding": "utf-8"}, r"`encoding`"),
        ("s,34,north\nt,51,south\n", LIST, "line 1: expected 2 cells, found 3.*`delimiter: queue`"),
        ("my a.dat, x\nb.dat, y, z\n", LIST, "line 2: expected 2 cells, found 3"),
        ("1, a.dat\n2, a.dat, b.dat\n", {"columns": ["a", "b"]}, "line 2: expected 2 cells, found 3"),
        ("1 a.dat,b.dat\n2 c.dat,d.dat\n", LIST, "line 1: .*`delimiter` to queue"),
        ("", {}, "found nothing"),
        ("a,b\n", {}, "found none"),
        ("\na\n1\n", {"header": 1}, "line 1: .*`header`"),
        ("a\n1\n2\n", {"most": 1}, "at most 1 row"),
        ("a\n1\nx\n", {"types": {"a": "number"}}, "line 3: expected a number"),
        ("a\nmaybe\n", {"types": {"a": "logical"}}, "line 2: expected true"),
        ("age\n1\n", {"types": {"agee": "text"}}, "Did you mean 'age'"),
        ("ab,AB\n1,2\n", {"types": {"Ab": "text"}}, "ab or AB"),
        ("a", {"path": "t.ods"}, "Save it as .xlsx or CSV"),
        ("a", {"path": "t.xlsx"}, "expected an .xlsx workbook"),
        (None, {"path": "absent.csv"}, "cannot read"),
        (None, {"encoding": "hex"}, "table.encoding"),
        (None, {"delimiter": '"'}, "table.delimiter"),
    ],
)
def test_messages(read, content, options, message):
    with pytest.raises(RoostError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("title", "name"), [("Subject ID ", "Subject_ID"), ("Âge (y)", "Age_y"), ("2nd", "x2nd"), ("a" * 70, "a" * 63)]
)
def test_column_names(title, name):
    assert column_name(title) == name


def test_a_workbook_reads_like_its_csv(read, folder):
    day = datetime.datetime(2024, 5, 1)
    doses = [["Doses"], [], ["id", "dose", "n"], ["007", 0.5, "3"], [], [12, 1.25, 40]]
    book = workbook(folder / "w.xlsx", doses=doses, days=[["day", "at", "ok"], [day, day.replace(hour=9), True]])
    book["doses"]["A6"].number_format = "000"
    book.save(folder / "w.xlsx")
    assert read(path="w.xlsx") == CLEAN
    assert read(path="w.xlsx", sheet="days") == [{"day": "2024-05-01", "at": "2024-05-01T09:00:00", "ok": True}]
    with pytest.raises(RoostError, match="Did you mean 'days'"):
        read(path="w.xlsx", sheet="day")


def test_a_sheet_of_notes_is_not_taken_for_the_table(read, folder):
    workbook(folder / "n.xlsx", about=[["Exported by Ann"], ["in May"]], data=[["n"], [1]])
    with pytest.raises(RoostError, match="`sheet` to 'about' or 'data'"):
        read(path="n.xlsx")
    assert read(path="n.xlsx", sheet="data") == [{"n": 1}]


def test_a_formula_needs_its_saved_value(read, folder):
    workbook(folder / "new.xlsx", sums=[["a", "b"], [1, 2], [2, "=A3*2"]])
    with pytest.raises(RoostError, match=r"line 3: .*B3.*formula"):
        read(path="new.xlsx")
    with zipfile.ZipFile(folder / "new.xlsx") as new, zipfile.ZipFile(folder / "saved.xlsx", "w") as saved:
        for name in new.namelist():
            saved.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>4</v>", new.read(name)))
    assert read(path="saved.xlsx") == [{"a": 1, "b": 2}, {"a": 2, "b": 4}]


def test_too_many_rows_are_refused_without_parsing_them_all(read):
    start = time.process_time()
    with pytest.raises(RoostError, match="at most 1,000 rows"):
        read("a,b\n" + "1,2\n" * 3_000_000, most=1000)
    assert time.process_time() - start < 2


def test_the_standard_library_is_enough_for_text():
    script = "from plugins.module_utils.spec import tables"
    assert (
        subprocess.run([sys.executable, "-S", "-c", script], cwd=Path(__file__).parents[2], check=False).returncode == 0
    )


PIECES = [
    *',;\t\n\n\n\r" #.-01aé',
    "1,234",
    "1.234",
    "1,5",
    "2.5",
    "n/a",
    "sep=",
    "a b c",
    "1.234.567",
    "Total",
    "\u2212",
]
OPTIONS = {
    "columns": st.lists(st.sampled_from(["a", "b", " "]), max_size=2),
    "types": st.fixed_dictionaries({"a": st.sampled_from(["text", "number", "logical"])}),
    "delimiter": st.sampled_from([*",; ]", "queue"]),
    "decimal": st.sampled_from(".,"),
    "header": st.integers(1, 3),
    "footer": st.integers(0, 2),
    "path": st.just("t.txt"),
}


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.binary(),
    st.just({}) | st.fixed_dictionaries({}, optional=OPTIONS),
)
def test_any_file_gives_rows_or_a_message(read, content, options):
    try:
        rows = read(content, **options)
    except RoostError as error:
        message = str(error)
    else:
        assert all(row and list(row) == list(map(column_name, rows[0])) for row in rows)
        return
    assert message.startswith("table")
