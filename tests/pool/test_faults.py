"""Each way in which a job can end gets its own cause, and none leaves the play waiting."""

from pathlib import Path

import pytest
from scipy.io import loadmat

from tests.queues import HOLD, START
from tests.support import FAULTS


@pytest.fixture
def faults(copy_of):
    return copy_of(FAULTS)


@pytest.mark.core
def test_a_tasks_own_faults_cost_the_rest_of_its_pack_nothing(faults):
    expected = {
        "exit3": ("exit_status", "Exited with status 3. It printed: I am exit3\ngiving up"),
        "killed": ("signal", "Ended by SIGKILL"),
        "slow": ("time_limit", "Stopped at its time limit"),
        "text": ("unreadable_output", "result.mat: cannot be read as a MAT-file"),
        "misnamed": ("missing_output", "Expected the output result.mat, found only results.mat. It printed: I am mis"),
        "clears": ("error", "zażółć {{ 6 * 7 }} 100%s <b>\x1b[2J (misbehave:late, misbehave.m line 31)"),
        "keyboard": ("error", "keyboard was called, but nobody can type into a job. (roost:keyboard, misbehave.m"),
        "undefined": ("undefined_function", "'no_such_function' undefined"),
    }
    fine = ["exit0", "meddles", "well"]
    hows = [*expected, *fine]
    faults.campaign |= {"sweep": {"how": hows}, "resources": {"time": "5s"}, "pack": len(hows), "seed": 1}
    faults.campaigns["alone"] = {**faults.campaign, "sweep": {"how": ["well"]}, "pack": 1}
    assert "\x1b" not in faults.run_directly().failed().output

    for label, (cause, detail) in expected.items():
        assert faults.problems[label]["cause"] == cause
        assert faults.problems[label]["detail"].startswith(detail)
    assert {folder.name for folder in faults.results.iterdir()} == set(fine)
    assert (faults.events(START), faults.events(HOLD), faults.summary["jobs"]) == (2, 0, 1)
    assert {row["attempts"] for row in faults.rows.values()} == {"1"}

    packed, alone = (loadmat(faults.results_of(name) / "well/result.mat") for name in ("faults", "alone"))
    for name in ("answer", "calls", "shared", "on_path", "random", "folder"):
        assert packed[name].tolist() == alone[name].tolist()
    for label, row in faults.rows.items():
        assert Path(row["logs"], "stdout.txt").read_text() == f"I am {label}\n"
    assert "misbehave (misbehave.m line" in Path(faults.rows["clears"]["logs"], "stderr.txt").read_text()
    assert Path(faults.rows["well"]["logs"], "stderr.txt").read_text() == ""


def test_a_scripts_error_and_a_bad_file_in_an_output_folder(faults):
    (faults.folder / "src/record.m").write_text("clear all;\nerror('script:own', 'its own words');\n")
    faults.settings["roost_apps"]["script"] = {"source": "src", "entry": "record"}
    faults.settings["roost_campaigns"]["script"] = {"app": "script"}
    faults.campaign |= {"sweep": {"how": ["folder"]}, "outputs": ["more"]}
    assert "in main: its own words (script:own, record.m line 2)" in faults.run_directly().failed().output
    assert faults.problems["folder"]["detail"].startswith("more/empty.mat: cannot be read")
