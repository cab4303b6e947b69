"""What a campaign's results hold its table to."""

import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.model.records import State
from plugins.module_utils.spec.columns import have_the_same_cells
from plugins.module_utils.spec.tables.reader import Table, read_table
from tests.tables import Study, column


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


@pytest.mark.parametrize("cell", ["1.200", "1,200"])
def test_an_edit_elsewhere_never_turns_thousands_into_a_fraction(study, cell):
    was, now = ",." if "." in cell else ".,"
    assert study.arguments(f"x;y\n{cell};0{was}5\n", args=["{x}"]) == [1200]
    study.finish()
    with pytest.raises(RoostError, match=rf'`decimal` to "{was}" to keep the results'):
        study.tasks(f"x;y\n{cell};0{now}5\n", args=["{x}"])
    assert study.arguments(None, args=["{y}"]) == [0.5]
    assert study.arguments(None, {"decimal": was}, args=["{x}"]) == [1200]
    assert study.arguments(None, {"decimal": now}, args=["{x}"]) == [1.2]
    study.finish()
    assert study.arguments(None, args=["{x}"]) == [1.2]


def test_a_table_may_be_saved_again_with_the_other_decimal_mark(study):
    for content in ("x;y\n1,125;0,5\n", "x;y\n1.125;0.5\n", "x,y\n1.125,0.5\n", "x;y\n1,125;0,5\n"):
        assert study.arguments(content, args=["{x}"]) == [1.125]
        study.finish()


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
