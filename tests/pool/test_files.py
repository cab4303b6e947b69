"""Tasks from files, on a real pool."""

import os

import pytest

from tests.command import roost
from tests.support import wait_for


def add_subject(data, name):
    (data / name).mkdir(0o755, parents=True)
    (data / name / "T1.txt").write_text(f"scan of {name}\n")


@pytest.mark.scheduler
@pytest.mark.any_release
def test_subjects_come_and_go_and_a_disk_goes_missing(journalled):
    study, data = journalled, journalled.shared / "data"
    for name in ("007", "a b$(x)'é"):
        add_subject(data, name)
    (study.folder / "masks").mkdir()
    for name in ("007", "a b$(x)'é", "new"):
        (study.folder / f"masks/{name}.txt").write_text(f"mask of {name}\n")
    files = {"scan": f"{data}/{{subject}}/T1.txt", "mask": "masks/{subject}.txt"}
    study.only('cat "$1" "$2" >x.txt', files=files, args=["{scan}", "{mask}"], outputs=["x.txt"], allow_failed=1)
    study.add("merge", "cat */*/x.txt >x.txt", needs=["first"], outputs=["x.txt"])
    study.run().succeeded()
    assert study.new_starts() == ["first/subject=007", "first/subject=a b$(x)'é", "merge/main"]
    assert study.problems["subject=new"]["cause"] == "missing_input"
    assert (study.results / "subject=007/x.txt").read_text() == "scan of 007\nmask of 007\n"

    add_subject(data, "new")
    assert "subject=new" in study.run("--check").succeeded().output
    study.run().succeeded()
    assert study.new_starts() == ["first/subject=new", "merge/main"]

    away = data.rename(study.shared / "away")
    data.mkdir()
    for stopped in (study.run(), study.playbook("prune")):
        assert "Is its disk mounted?" in stopped.failed().words
    assert len(os.listdir(study.results)) == 3
    away.replace(data)
    (data / "new").chmod(0)
    assert f"cannot look in {data}/new/ (Permission denied)" in study.run().failed().words
    (data / "new").chmod(0o755)
    assert (study.run().succeeded().changed, study.new_starts()) == (0, [])


def test_the_other_operations_know_found_tasks(journalled):
    study, data = journalled, journalled.shared / "data"
    for name in ("01", "02", "03"):
        add_subject(data, name)
    (study.folder / "doses.csv").write_text("Subject,dose\n1,5\n2,6\n")
    script = "cat T1.txt; [[ $1 == 5 ]] || await go; cp T1.txt x.txt"
    found = {"files": {"scan": f"{data}/{{subject}}/T1.txt"}, "table": "doses.csv", "inputs": {"T1.txt": "{scan}"}}
    study.only(script, args=["{dose}"], outputs=["x.txt"], pack=1, **found)
    study.run(roost_wait=False).succeeded()
    assert [notice["detail"] for notice in study.summary["notices"] if notice["cause"] == "unlisted_files"] == [
        "No row of `table` names 1 match of `files`: subject=03"
    ]
    wait_for((study.workspace / "results/first/subject=01").exists)
    away = data.rename(study.shared / "away")
    study.playbook("cancel", roost_labels="subject=02").succeeded()
    study.wait_until_it_ends()
    assert "scan of 01" in roost("logs", "first", "subject=01", cwd=study.folder, site=study.site).exits(0).stdout

    away.rename(data)
    study.run_directly(["app", "export"]).succeeded()
    study.campaign["table"] = f"{study.results}/subject=01/x.txt"
    assert "Use tasks_from: {campaign: first, table: x.txt}" in study.run().failed().words
