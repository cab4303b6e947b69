"""From a table's file to its tasks, and what a campaign's results hold it to."""

import datetime
import json
import math
import shutil
from dataclasses import replace

import openpyxl
import pytest

from plugins.module_utils.campaign.column_types import hold_columns, note_columns
from plugins.module_utils.campaign.ledger import Ledger, State
from plugins.module_utils.campaign.materials import expand, given_to
from plugins.module_utils.campaign.orders import Order, Wish, write_order
from plugins.module_utils.errors import RoostError
from plugins.module_utils.home import Workspace
from plugins.module_utils.shipping import Shipment
from plugins.module_utils.spec.columns import have_the_same_cells
from plugins.module_utils.spec.tables import Table, read_table
from plugins.plugin_utils.local_project import load_project
from tests.planning import QUEUED

CODE = {"f": "function f(varargin)\nend\n", "script": "y = dose;\n", "merge": "function merge\nend\n"}


class Study:
    """The campaign `c`, taken through the calls that a run makes."""

    def __init__(self, folder):
        self.folder, self.workspace = folder, Workspace(folder / "workspace")
        self.others = {}
        for name, code in CODE.items():
            (folder / name).mkdir()
            (folder / name / f"{name}.m").write_text(code)

    def tasks(self, content, options=(), **settings):
        table = {"path": "t.csv", **dict(options)}
        if content is not None:
            (self.folder / table["path"]).write_text(content, "utf-8")
        apps = {name: {"source": name, "entry": name} for name in CODE}
        self.local = load_project(
            {
                "folder": str(self.folder),
                "runtimes": {"octave": {"engine": "octave"}},
                "default_runtime": "octave",
                "apps": {**apps, "text": {**apps["f"], "argument_style": "text"}},
                "campaigns": {"c": {"app": "f", "table": table, **settings}, **self.others},
            }
        )
        self.local.gather(self.local.project.campaigns.values(), validate=True)
        sent = json.loads(self.local.message(None))
        self.workspace.store.mkdir(parents=True, exist_ok=True)
        for sha256, file in self.local.shipment.to_ship.items():
            if file.is_relative_to(self.folder):
                shutil.copy(file, self.workspace.store / sha256)
        self.wish = Wish(sent["variables"], Shipment(sent["listing"], store=self.workspace.store))
        self.campaign = self.wish.project.campaigns["c"]
        hold_columns(self.wish, "c", self.workspace)
        return expand(self.campaign, self.wish.shipment).tasks()

    def arguments(self, *given, **settings):
        return [argument for task in self.tasks(*given, **settings) for argument in task.arguments]

    def labels(self, *given, **settings):
        return [task.label for task in self.tasks(*given, **settings)]

    def finish(self, state=State.VERIFIED):
        note_columns(self.wish, self.campaign, self.workspace)
        Ledger(self.workspace.ledger("c")).commit([replace(QUEUED, state=state)])

    def finish_in_format_1(self, *rows):
        wish = Wish({}, Shipment({"tables": {"c": rows}}))
        write_order(self.workspace, "c", Order(wish=wish.keep(self.workspace)))
        Ledger(self.workspace.ledger("c")).commit([replace(QUEUED, state=State.VERIFIED)])


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


def column(*cells, title="x"):
    return f"id,{title}\n" + "".join(f'{name},"{cell}"\n' for name, cell in zip("abcdefgh", cells, strict=False))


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


@pytest.mark.parametrize("last", ["Total,3.5", "Mean,1.75", ",3.5", "Total,"])
def test_a_row_of_totals_is_no_task_unless_the_user_says_so(study, last):
    with pytest.raises(RoostError, match=r"line 4: .*totals.*`footer` to 1"):
        study.tasks(f"id,x\na,1\nb,2.5\n{last}\n", args=["{x}"])
    assert study.arguments(None, {"footer": 1}, args=["{x}"]) == [1, 2.5]
    assert len(study.tasks(None, {"footer": 0}, args=["{x}"])) == 3
    assert len(study.tasks(None, label="s{id}", exclude={f"s{last.partition(',')[0]}": "no task"})) == 3


@pytest.mark.parametrize(
    ("last", "footer"),
    [
        ("All,9,91", 1),
        ("Sum of x,9,91", 1),
        ("合計,9,91", 1),
        ("Total,8,80", 1),
        (",3,30.3", 1),
        ("Median,2,20", 1),
        ("Min,1,10\nMean,3,30.3\nSD,2.6,27\nMax,6,61\nN,3,3", 5),
        ("Total,9,91\n* without the pilot,,", 2),
        ("Source: lab book,,\nSee also May,,", 2),
    ],
)
def test_the_footer_that_the_message_gives_leaves_the_tasks(study, last, footer):
    with pytest.raises(RoostError, match=rf"expected a task.*`footer` to {footer} "):
        study.tasks(f"id,x,y\na,1,10\nb,2,20\nc,6,61\n{last}\n", args=["{id}"])
    assert study.arguments(None, {"footer": footer}, args=["{id}"]) == ["a", "b", "c"]


@pytest.mark.parametrize(("rows", "line"), [("Total,3\na,1\nb,2\n", 2), ("a,1\nb,2\nSubtotal,3\n" + "{},5\n" * 12, 4)])
def test_totals_above_tasks_are_no_footer(study, rows, line):
    with pytest.raises(RoostError, match=rf"line {line}: .*totals. Delete it"):
        study.tasks("id,x\n" + rows.format(*range(12)), args=["{x}"])
    assert study.tasks(None, {"footer": 0}, args=["{x}"])


@pytest.mark.parametrize(
    "rows",
    [
        "gauss,3\nbox,5\nwiener,7\nmedian,5",
        "left,1\nright,2\nall,3",
        "max,0.1\nmin,0.2\nmean,0.1",
        "red,1\n#ff0000,2",
        "#1,1\n#2,2",
        "Ann Lee,1\nBob,2\nCid Ray,",
    ],
)
def test_rows_that_only_resemble_totals_notes_or_comments_are_tasks(study, rows):
    assert len(study.tasks(f"id,x\n{rows}\n", args=["{id}", "{x}"])) == rows.count("\n") + 1


def test_a_row_that_is_commented_out_is_no_task_unless_the_user_says_so(study):
    table = {"path": "t.txt", "columns": ["s"]}
    with pytest.raises(RoostError, match=r"line 2: .*comment.*`types: {s: text}`.*`delimiter: queue`"):
        study.tasks("s1\n#s2\ns3\n", table, args=["{s}"])
    assert study.arguments(None, {**table, "delimiter": "queue"}, args=["{s}"]) == ["s1", "s3"]
    assert study.arguments(None, {**table, "types": {"s": "text"}}, args=["{s}"]) == ["s1", "#s2", "s3"]


def save(study, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(study.folder / "t.xlsx")
    return {"path": "t.xlsx"}


def test_a_longer_table_to_the_right_makes_no_tasks(study):
    table = save(study, ["id", None, "code"], ["a", None, "low"], [None, None, "mid"], [None, None, "high"])
    with pytest.raises(RoostError, match=r"line 3: .*another table.*`footer` to 2"):
        study.tasks(None, table, args=["{id}"])
    assert study.arguments(None, {**table, "footer": 2}, args=["{id}"]) == ["a"]


def test_a_list_may_stand_anywhere_on_a_sheet(study):
    table = save(study, [], [None, "a", 1, None, "note"], [None, "b", 2])
    assert study.arguments(None, {**table, "columns": ["id", "x"]}, args=["{id}", "{x}"]) == ["a", 1, "b", 2]


def test_numbers_of_which_excel_has_made_dates_stop_the_run(study):
    table = save(study, ["x"], [0.5], *([datetime.date(2024, 5, day)] for day in (1, 2, 3)))
    with pytest.raises(RoostError, match=r"line 3: .*made a date"):
        study.tasks(None, table, args=["{x}"])


def test_a_row_that_is_only_named_like_totals_is_a_task(study):
    assert study.arguments("id,x,n,zero\nmedian,1,9,0\nmode,2,9,0\nmean,4,9,0\ntotal,5,9,0\n", args=["{x}"]) == [
        1,
        2,
        4,
        5,
    ]


@pytest.mark.parametrize(
    "content", ["id,x\n,mg\na,1\n", "id,x,y\nname,mg,s\na,1,2\n", "id,x,y\n,,mg\na,1,2\n", "id,x,y\n,mg,1/s\na,1,2\n"]
)
def test_a_row_of_units_is_no_task_even_if_no_task_gets_its_columns(study, content):
    with pytest.raises(RoostError, match=r"line 2: .*'mg'.*`types"):
        study.tasks(content, args=["{id}"])


@pytest.mark.parametrize("again", ["id,site", "ID,Site"])
def test_a_repeated_header_is_no_task(study, again):
    with pytest.raises(RoostError, match=r"line 3: .*header again.*`types`"):
        study.tasks(f"id,site\na,north\n{again}\nb,south\n", args=["{site}"])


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
    assert given_to(first, study.campaign, study.local.shipment).texts == {"t": "1.10 1.10 2.2 1.1"}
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
    assert list(study.wish.shipment.listing["code"]["f"]) == ["f.m"]


@pytest.mark.parametrize(
    "content",
    [
        "sub-01\nsub-02\n",
        "ann\nbob\n",
        "pilot\ns1\ns2\n",
        "a.dat 10\nb.dat 20\n",
        "ann,34\nbob,51\n",
        "/a/x\n/b/y\n",
        "patient\ncontrol\n",
        "null_model\nfull_model\n",
    ],
)
def test_a_bare_list_never_loses_its_first_row(study, content):
    with pytest.raises(RoostError, match=r"line 1: .*`columns`.*`header: 1`"):
        study.tasks(content, app="script")
    assert len(study.tasks(None, {"header": 1}, app="script")) == content.count("\n") - 1


@pytest.mark.parametrize(("content", "args"), [("subject\nann\n", []), ("n\n1\n", []), ("colour\nred\n", ["{colour}"])])
def test_a_plain_header_needs_no_setting(study, content, args):
    assert len(study.tasks(content, args=args)) == 1


@pytest.mark.parametrize(
    ("before", "after", "was", "now"),
    [
        (("007", "12"), ("12",), "text", "number"),
        (("12",), ("12", "007"), "number", "text"),
        (("", ""), ("", "5"), "text", "number"),
        (("TRUE",), ("1",), "logical", "number"),
    ],
)
def test_a_type_changes_under_results_only_if_the_user_says_so(study, before, after, was, now):
    study.tasks(column(*before), args=["{x}"])
    study.finish()
    with pytest.raises(RoostError, match=rf"`types: {{X: {was}}}`"):
        study.tasks(column(*after, title="X"), args=["{x}"])
    study.tasks(None, {"types": {"x": now}}, args=["{x}"])
    study.finish()
    assert len(study.tasks(None, args=["{x}"])) == len(after)


def test_a_type_may_change_while_there_is_no_result(study):
    study.tasks(column("007"), args=["{x}"])
    study.finish(State.FAILED)
    assert study.arguments(column("7"), args=["{x}"]) == [7]


def test_a_column_that_reaches_no_task_keeps_its_type_and_labels(study):
    before = study.tasks(column("0.50"), args=["{id}"])
    for _run in range(2):
        study.finish()
        first, second = study.tasks(column("0.50", "89+"), args=["{id}"])
        assert ([first], second.params["x"]) == (before, "89+")


def test_the_upgrade_asks_about_logicals_that_arrived_as_text(study):
    study.finish_in_format_1({"id": "a", "x": "FALSE"})
    with pytest.raises(RoostError, match=r"`types: {x: text}` to keep the results, or `types: {x: logical}`"):
        study.tasks(column("FALSE"), args=["{x}"])
    for _run in range(2):
        (task,) = study.tasks(None, {"types": {"x": "logical"}}, args=["{x}"])
        assert (task.label, task.arguments[0] is False) == ("id=a,x=FALSE", True)
        study.finish()


def test_the_upgrade_changes_nothing_that_was_right(study):
    row = {"id": "a", "on": "TRUE", "n": "1,200", "x": 0.5}
    study.finish_in_format_1(row)
    for _run in range(2):
        (task,) = study.tasks('id,on,n,x\na,TRUE,"1,200",0.50\n', label="d{x}", args=["{x}", "-{on}"])
        assert (task.label, task.params, task.arguments) == ("d0.5", row, [0.5, "-TRUE"])
        study.finish()
    rows, remarks = read_table(Table("t.csv"), study.folder / "t.csv", "table", 1)
    assert have_the_same_cells(rows, remarks, [row])
    assert not have_the_same_cells(rows, remarks, [{**row, "on": "FALSE"}])


@pytest.mark.parametrize(("spelling", "name"), [("shortest", "s1.1"), ("written", "s1.10")])
def test_the_upgrade_asks_about_cells_that_were_respelt(study, spelling, name):
    study.finish_in_format_1({"x": 1.1})
    with pytest.raises(RoostError, match=r"made with 1.1 for the cell 1.10 .*`spelling`"):
        study.tasks("x\n1.10\n", label="s{x}", args=["s{x}"])
    (task,) = study.tasks(None, {"spelling": spelling}, label="s{x}", args=["s{x}"])
    assert (task.label, task.arguments) == (name, [name])
