"""A child starts on verified parents, and on no others."""

import pytest

from tests.support import wait_for

WRITE = 'echo "$1" >x.txt'
GATHER = "cat */*/x.txt >x.txt"


def counts(study, name, *states):
    return tuple(study.summary_of(name)[state] for state in states)


def three_stages(study, first=WRITE, **settings):
    (study.folder / "check.py").write_text(
        "def check(params, variables, folder):\n    assert (folder / 'x.txt').read_text() != '3\\n', 'three is wrong'\n"
    )
    each = {"sweep": {"n": {"from": 1, "to": 4}}, "outputs": ["x.txt"]}
    study.only(first, args=["{n}"], **each, **settings)
    study.add("second", GATHER, needs=[{"campaign": "first", "match": ["n"]}], **each)
    study.add("merge", GATHER, needs=["second"], outputs=["x.txt"])


@pytest.mark.scheduler
def test_a_wrong_parent_blocks_its_children_unless_it_is_allowed_to_fail(journalled):
    study = journalled
    three_stages(study, verify={"x.txt": {"check": "check.py"}})
    study.run(roost_wait=False).succeeded()
    study.wait_until_it_ends()
    assert study.new_starts() == [*(f"first/n={n}" for n in (1, 2, 3, 4)), *(f"second/n={n}" for n in (1, 2, 4))]

    output = study.run().failed().output
    assert "three is wrong" in output
    assert counts(study, "second", "verified", "blocked") == (3, 1)
    assert study.problems_of("merge")["main"]["detail"] == "It needs 1 blocked task of second: n=3"

    study.campaign["allow_failed"] = "25%"
    study.run().succeeded()
    assert study.new_starts() == ["merge/main"]
    assert (study.results_of("merge") / "main/x.txt").read_text().split() == ["1", "2", "4"]


def test_a_parent_that_is_altered_before_its_child_starts_is_made_again(journalled):
    study = journalled
    study.only('[[ $1 == 1 ]] || await go; echo "$1" >x.txt', sweep={"n": [1, 2]}, args=["{n}"], outputs=["x.txt"])
    study.add("merge", GATHER, needs=["first"], outputs=["x.txt"])
    study.run(roost_wait=False).succeeded()
    early = study.workspace / "results/first/n=1/x.txt"
    wait_for(early.exists)
    early.write_text("tampered\n")
    (study.shared / "go").touch()
    study.wait_until_it_ends()
    assert study.new_starts() == ["first/n=1", "first/n=1", "first/n=2", "merge/main"]
    assert (study.workspace / "results/merge/main/x.txt").read_text().split() == ["1", "2"]


def test_only_and_labels_pick_tasks_with_the_parents_that_they_need(journalled):
    study = journalled
    three_stages(study)
    study.campaigns["second"]["label"] = "after {n}"
    study.add("unrelated", "true")
    assert "Did you mean 'after 2'?" in study.run(roost_labels="after2").failed().output

    study.run("-e", "roost_only=second", roost_labels="after 2, after 4").succeeded()
    assert study.new_starts() == ["first/n=2", "first/n=4", "second/after 2", "second/after 4"]
    assert counts(study, "first", "verified", "pending") == (2, 2)
    assert study.jobs(follower=True) == []


def test_a_table_and_data_on_the_submit_host_with_one_file_missing(journalled):
    study = journalled
    (study.shared / "rows.csv").write_text("id\na\nb\n")
    (study.shared / "a.dat").write_text("A")
    for name in "ab":
        (study.folder / f"{name}.txt").write_text(name)
    inputs = {"big": f"{study.shared}/{{id}}.dat", "small": "{id}.txt"}
    study.only("cat big small >x.txt", table=f"{study.shared}/rows.csv", inputs=inputs, outputs=["x.txt"])
    study.run().failed()
    assert study.problems["id=b"]["cause"] == "missing_input"
    assert f"found no file or folder at {study.shared}/b.dat" in study.problems["id=b"]["detail"]

    (study.shared / "b.dat").write_text("B")
    study.run().succeeded()
    assert study.starts == ["first/id=a", "first/id=b"]
    assert (study.results / "id=b/x.txt").read_text() == "Bb"
