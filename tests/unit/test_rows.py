"""Which rows of a table are tasks."""

import datetime

import pytest

from plugins.module_utils.errors import RoostError
from tests.tables import Study, save


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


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
    "content", ["subject,scanner\nsub-01,Prisma\nsub-02,Trio\n", "ID,File\nann,a1.dat\nbob,b1.dat\n"]
)
def test_titles_that_columns_renames_are_no_task(study, content):
    named = {"columns": ["a", "b"]}
    with pytest.raises(RoostError, match=r"line 1: .*titles.*`header: 1`"):
        study.tasks(content, named, args=["{a}"])
    assert len(study.tasks(None, {**named, "header": 1}, args=["{a}"])) == 2
    assert len(study.tasks(f"a,b\n{content}", named, args=["{a}"])) == 3


@pytest.mark.parametrize("content", ["model\ndata\n", "template\nsub-01\n", "input\n"])
def test_a_first_row_that_only_resembles_titles_is_a_task(study, content):
    assert study.arguments(content, {"columns": ["a"]}, args=["{a}"]) == content.split()
