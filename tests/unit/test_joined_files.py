"""The matches of `files`, joined with a table or with each other."""

import json

import pytest

from tests.file_lab import Lab, make


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def test_a_table_is_joined_on_the_names_that_it_shares(lab):
    make(lab.data, "01/ses-a", "01/ses-b", "02/ses-a", "04/ses-a")
    settings = {"rows": "Subject,dose\n02,1.10\n01,2\n03,3\n", "args": ["{subject}", "d{dose}", "{session:>2}"]}
    expansion = lab.expansion("{subject}/ses-{session}", **settings)
    assert [(task.label, task.arguments) for task in expansion.tasks()] == [
        ("subject=02,session=a", ["02", "d1.10", " a"]),
        ("subject=01,session=a", ["01", "d2", " a"]),
        ("subject=01,session=b", ["01", "d2", " b"]),
        ("subject=03", []),
    ]
    assert expansion.unlisted == "No row of `table` names 1 match of `files`: subject=04"
    assert len(lab.converge()) == 3
    (failed,) = (row for row in lab.told["rows"]["c"] if row["state"] == "failed")
    assert (failed["label"], failed["cause"]) == ("subject=03", "missing_input")
    assert f"found no match of {lab.data}/03/ses-{{session}}" in json.dumps(lab.told["campaigns"]["c"])
    assert lab.labels("{subject}/ses-{session}", label="{session}{subject}", **settings)[2:] == ["b01", "subject=03"]


@pytest.mark.parametrize(
    ("names", "settings", "found"),
    [
        ("01 02 10", {"rows": "s,x\n1,a\n10,b\n"}, "01 10"),
        ("01 02", {"rows": "s,x\n1,a\n02,b\n"}, "01 02"),
        ("01 1", {"rows": "s,x\n1,a\n"}, "1"),
        ("01 2", {"rows": "s,x\n1,a\n01,b\n"}, "- 01"),
        ("7 8", {"rows": "s,x\n007,a\n8,b\n"}, "- 8"),
        ("01 2", {"rows": "s,x\n1,a\n2,b\n", "table": {"path": "t.csv", "types": {"s": "text"}}}, "- 2"),
        ("1.1 1.10", {"rows": "s,x\n1.10,a\n1.1,b\n"}, "1.10 1.1"),
        ("1 2 3 4 89+", {"rows": "s,x\n1,a\n2,a\n3,a\n4,a\n89+,b\n", "args": ["{s}"]}, "1 2 3 4 89+"),
        ("e\u0301", {"rows": "s,x\n\xe9,a\n"}, "e\u0301"),
        ("01 02", {"tasks": [{"s": 1}, {"s": "2"}]}, "01 -"),
    ],
)
def test_which_file_a_cell_finds(lab, names, settings, found):
    make(lab.data, *names.split())
    points = lab.expansion("{s}", **settings).points.values()
    assert [params["s"] if params["scan"] else "-" for params in points] == found.split()


@pytest.mark.parametrize(
    ("names", "settings", "words"),
    [
        ("sub-01", {"rows": "s,x\nsub-01,a\n"}, "The first row has s=sub-01, and sub-01 has s=01"),
        ("sub-01 sub-001", {"rows": "s,x\n1,a\n"}, "found s=001 and s=01"),
        ("sub-01 sub-02", {"rows": "participant_id,age\nsub-01,3\nsub-02,4\n"}, "capture {participant_id}"),
        ("sub-01 sub-02", {"rows": "id,age\n1,30\n2,40\n"}, "id has the values of {s}"),
        ("sub-01", {"rows": "s,scan\n01,3\n"}, "'scan' is set in both table and files"),
        ("sub-01", {"sweep": {"s": [1]}}, "'s' is set in both files and sweep"),
        ("sub-01", {"tasks": [{"s": "01"}, {"t": 1}]}, "expected s in every task"),
        ("sub-01 sub-02", {"rows": "s,x\n01,1\n02,2\nTotal,3\n"}, "a row of totals"),
    ],
)
def test_a_table_that_does_not_fit_the_matches_is_refused(lab, names, settings, words):
    make(lab.data, *names.split())
    assert words in lab.refusal("sub-{s}", **settings)


def test_rows_that_share_no_name_are_crossed_and_labels_tell_rows_apart(lab):
    make(lab.data, "1", "2")
    assert lab.labels("{s}", rows="dose\n1\n2\n", args=["{dose}"])[:3] == ["dose=1,s=1", "dose=1,s=2", "dose=2,s=1"]
    assert lab.labels("{s}", rows="s,dose\n1,5\n1,6\n") == ["s=1,dose=5", "s=1,dose=6"]
    assert lab.labels("{s}", tasks=[{"round": 3}]) == ["round=3,s=1", "round=3,s=2"]


def test_patterns_are_joined_and_a_match_without_its_partner_fails(lab):
    make(lab.data, "a/run1", "a/run2", "b/run1", "masks/a", "masks/c", "atlas")
    points = lab.expansion("{s}/run{n}", "masks/{s}", "atlas").points
    assert {label: [bool(params[name]) for name in ("scan", "mask", "log")] for label, params in points.items()} == {
        "s=a,n=1": [True, True, True],
        "s=a,n=2": [True, True, True],
        "s=b,n=1": [True, False, True],
        "s=c": [False, True, True],
    }
    assert lab.converge() == ["c/s=a,n=1", "c/s=a,n=2"]
    assert "Make both capture the same text" in lab.refusal("{s}/run1", "a/run{s}")
    assert "pair each scan with its mask" in lab.refusal("a/*", "masks/*")
