"""From a table's columns to its tasks' values and texts."""

import math

import openpyxl
import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.tasks.inputs import inputs_of
from tests.tables import Study, column


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("TRUE", "FALSE", "true", "False"), [True, False, True, False]),
        (("WAHR", "FALSCH"), [True, False]),
        (("\u22121.5", "2e\u22123", "\u20134"), [-1.5, 0.002, -4.0]),
        (("1,200", "40", "1,234,567,890"), [1200.0, 40.0, 1234567890.0]),
        (("1'200", "3\u202f400"), [1200.0, 3400.0]),
        (("10 000", "2 500"), [10000.0, 2500.0]),
        (("\u20103", "-Infinity"), [-3.0, -math.inf]),
        (("VERDADEIRO", "FALSO"), [True, False]),
        (("VERO", "HELA"), ["VERO", "HELA"]),
        (("Inf", "Sup"), ["Inf", "Sup"]),
        (("128 256", "64 128"), ["128 256", "64 128"]),
        (("128 256", "linear"), ["128 256", "linear"]),
        (("yes", "no"), ["yes", "no"]),
        (("vrai", "faux"), ["vrai", "faux"]),
        (("007", "12", "12b"), ["007", "12", "12b"]),
        (("control", "low", "high", "5"), ["control", "low", "high", "5"]),
        (("1,2,3", "4,5,6"), ["1,2,3", "4,5,6"]),
    ],
)
def test_a_column_with_one_reading_is_read(study, cells, values):
    assert repr(study.arguments(column(*cells), args=["{x}"])) == repr(values)


@pytest.mark.parametrize(
    ("cells", "line"),
    [
        (("34", "51", "89+"), 4),
        (("0.5", "#DIV/0!"), 3),
        (("#REF!", "#REF!"), 2),
        (("mg", "0.5"), 2),
        (("<0.1", "<0.2", "<0.3", "0.5"), 2),
        (("1", "x", "2"), 3),
        (("0.5", "07"), 3),
        (("0,5", "1,25"), 2),
        (("0,5", "1,25", "none"), 4),
        (("1 200", "3 400"), 2),
        (("1.200.000", "3.400.000"), 2),
        (("1,00,000", "2,50,000"), 2),
        (("low", "#¡DIV/0!"), 3),
        (("64", "128,256"), 3),
        (("12%", "5%"), 2),
        (("TRUE", "", "FALSE"), 3),
        (("TRUE", "maybe"), 3),
    ],
)
def test_a_column_with_two_readings_stops_only_if_it_reaches_a_task(study, cells, line):
    with pytest.raises(RoostError, match=rf"t.csv, line {line}: .*`types: {{x: text}}`"):
        study.tasks(column(*cells), args=["{x}"])
    assert len(study.tasks(None, args=["{id}"])) == len(cells)
    assert study.arguments(None, {"types": {"x": "text"}}, args=["{x}"]) == list(cells)


@pytest.mark.parametrize(
    "settings",
    [
        {"app": "script"},
        {"app": "text", "args": ["--dose={Dose}"]},
        {"args": [{"options": ["{dose}"]}]},
        {"outputs": ["{dose}.mat"]},
        {"inputs": {"in": "/data/{dose}"}},
        {"templates": {"in": "in.j2"}},
    ],
)
def test_ways_to_reach_a_task(study, settings):
    (study.folder / "in.j2").write_text("{{ dose }}")
    with pytest.raises(RoostError, match="line 3: expected a number in the column dose"):
        study.tasks(column("1", "2+", title="dose"), **settings)


@pytest.mark.parametrize("code", ["list = load('c.mat'); mean(list.age)", "load c\nmean(age)", "T{:, 'age'}"])
def test_a_column_reaches_a_child_whose_code_names_it(study, code):
    (study.folder / "merge/merge.m").write_text("function merge\nage = 3; % its own\nend\n")
    study.others = {"merge": {"app": "merge", "needs": ["c"]}}
    assert study.labels(column("34", "89+", title="age"), label="{id}") == ["a", "b"]
    (study.folder / "merge/merge.m").write_text(f"function merge\n{code}\nend\n")
    with pytest.raises(RoostError, match="line 3: expected a number in the column age"):
        study.tasks(None, label="{id}")


def test_excels_number_for_a_date_is_not_taken_for_a_number(study):
    with pytest.raises(RoostError, match="line 2: expected a date"):
        study.tasks(column("45413", title="scan_date"), args=["{scan_date}"])
    assert study.arguments(None, {"types": {"scan_date": "number"}}, args=["{scan_date}"]) == [45413]


@pytest.mark.parametrize("shown", ["0.00", "#,##0.00", "0.00_ ;[Red]-0.00"])
def test_a_workbooks_numbers_keep_their_point_beside_text_with_commas(study, shown):
    book = openpyxl.Workbook()
    for row in (["dose", "trials", "gain", "sample"], ["0,5", "1.200", 1.234, 1.1], ["1,25", "40", 0.5, 2]):
        book.active.append(row)
    book.active["D2"].number_format = shown
    book.save(study.folder / "t.xlsx")
    with pytest.raises(RoostError, match=r"line 2: .*'1.200'.*`decimal`"):
        study.tasks(None, {"path": "t.xlsx"}, args=["{trials}"])
    assert study.arguments(None, {"path": "t.xlsx"}, args=["{gain}", "s{sample}"]) == [1.234, "s1.10", 0.5, "s2"]
    first = study.tasks(None, {"path": "t.xlsx", "decimal": ","}, args=["{dose}", "{trials}", "{gain}", "s{sample}"])[0]
    assert first.arguments == [0.5, 1200, 1.234, "s1.10"]


def test_a_cell_keeps_its_spelling_in_text_and_its_value_alone(study):
    (study.folder / "in.j2").write_text("{{ x }} {{ x | quote }} {{ x * 2 }} {{ x | matlab }}")
    files = {"inputs": {"in{x}": "/data/{x}"}, "outputs": ["{x}"], "templates": {"t": "in.j2"}}
    first, second, _third = tasks = study.tasks(
        column("1.10", "3E2", "1.1"), label="s{x}", args=["{x}", "s{x}"], **files
    )
    assert [task.label for task in tasks] == ["s1.10", "s3E2", "s1.1"]
    assert [task.arguments for task in tasks] == [[1.1, "s1.10"], [300, "s3E2"], [1.1, "s1.1"]]
    assert (second.inputs["in3E2"].path, second.outputs) == ("/data/3E2", ["3E2"])
    assert inputs_of(first, study.campaign, study.local.manifest).texts == {"t": "1.10 1.10 2.2 1.1"}
    assert study.arguments(None, app="text", args=["{x}"]) == ["1.10", "3E2", "1.1"]
    assert study.arguments(None, {"spelling": "shortest"}, app="text", args=["{x}"]) == ["1.1", "300", "1.1"]


def test_text_has_numbers_as_programs_read_them(study):
    table = "x;on\n0,50;TRUE\n\u22121.200,5;FALSE\nn/a;TRUE\n"
    assert study.arguments(table, app="text", args=["{x} {on}"]) == ["0.50 TRUE", "-1200.5 FALSE", "nan TRUE"]
    types = {"types": {"x": "number", "on": "logical"}}
    assert study.arguments("x,on\n007,yes\n", types, app="text", args=["{x} {on}"]) == ["7 true"]


def test_a_default_label_has_a_numbers_spelling_only_to_tell_tasks_apart(study):
    assert study.labels("x,on\n1.10,TRUE\n1.1,TRUE\n0.50,FALSE\n") == [
        "x=1.10,on=TRUE",
        "x=1.1,on=TRUE",
        "x=0.5,on=FALSE",
    ]


def test_exclude_may_have_a_label_in_either_spelling(study):
    assert study.labels("x\n0.50\n1.0\n", label="d{x}", exclude={"d0.5": "bad"}) == ["d0.5", "d1.0"]


def test_two_samples_are_not_matched_as_one_number(study):
    study.others = {"child": {"app": "f", "table": "t.csv", "needs": [{"campaign": "c", "match": ["x"]}]}}
    with pytest.raises(RoostError, match=r"found 1.1 and 1.10. Set `types"):
        study.tasks("x\n1.1\n1.10\n")


@pytest.mark.parametrize(
    ("pattern", "cell", "text"),
    [
        ("{x:03d}", "7", "007"),
        ("s{X:%03d}.nii", "7.0", "s007.nii"),
        ("{x:02d}", "007", "07"),
        ("{x:04}", "7", "0007"),
        ("{x:03u} {x:.3d} {x:0>3} {x:0>3d}", "7", "007 007 007 007"),
        ("{x:0>4}", "7b", "007b"),
        ("{x:.2f}", "0.5", "0.50"),
        ("{x:g}", "1.10", "1.1"),
        ("{x:d}", "TRUE", "1"),
        ("{x:s}", "1.10", "1.10"),
        ("${x:-1} ${x:2} c{x:end}", "7", "${x:-1} ${x:2} c{x:end}"),
    ],
)
def test_formats(study, pattern, cell, text):
    assert study.arguments(column(cell), args=[pattern]) == [text]


@pytest.mark.parametrize(
    ("pattern", "cell", "message"),
    [("{x:03d}", "2.5", "a whole number"), ("{x:.1f}", "ann", "a number"), ("{y:03d}", "1", "names no parameter")],
)
def test_a_format_never_cuts_a_value_to_fit(study, pattern, cell, message):
    with pytest.raises(RoostError, match=message):
        study.tasks(column(cell), args=[pattern])


def test_an_input_with_a_format_is_no_part_of_the_code(study):
    (study.folder / "f/007.dat").touch()
    study.tasks("k\n7\n", inputs={"in": "f/{k:03d}.dat"})
    assert list(study.snapshot.manifest.listing["code"]["f"]) == ["f.m"]
