"""Each way in which a job can end gets its own cause, and none leaves the play waiting."""

import pytest

from plugins.module_utils.disk import locked
from tests.support import FAULTS, HOLD, START, wait_for


@pytest.fixture
def faults(copy_of):
    return copy_of(FAULTS)


def test_a_tasks_own_faults(faults):
    expected = {
        "exit3": ("exit_status", "Exited with status 3. It printed: giving up"),
        "killed": ("signal", "Ended by SIGKILL"),
        "slow": ("time_limit", "Stopped at its time limit"),
        "text": ("unreadable_output", "result.mat: cannot be read as a MAT-file"),
        "misnamed": ("missing_output", "Expected the output result.mat, found only results.mat"),
        "clears": ("error", "zażółć {{ 6 * 7 }} 100%s <b>\x1b[2J (misbehave:late, misbehave.m line 23)"),
        "keyboard": ("error", "keyboard was called, but nobody can type into a job. (roost:keyboard, misbehave.m"),
        "undefined": ("error", "'no_such_function' undefined"),
    }
    faults.campaign["sweep"]["how"] = ["well", "exit0", *expected]
    faults.campaign["resources"] = {"time": "10s"}
    assert "\x1b" not in faults.run().failed().output

    for label, (cause, detail) in expected.items():
        assert faults.problems[label]["cause"] == cause
        assert faults.problems[label]["detail"].startswith(detail)
    assert {folder.name for folder in faults.results.iterdir()} == {"well", "exit0"}
    assert (faults.events(START), faults.events(HOLD)) == (10, 0)


def test_a_scripts_error_and_a_bad_file_in_an_output_folder(faults):
    (faults.folder / "src/record.m").write_text("clear all;\nerror('script:own', 'its own words');\n")
    faults.settings["roost_apps"]["script"] = {"source": "src", "entry": "record"}
    faults.settings["roost_campaigns"]["script"] = {"app": "script"}
    faults.campaign |= {"sweep": {"how": ["folder"]}, "outputs": ["more"]}
    assert "main: its own words (script:own, record.m line 2)" in faults.run().failed().output
    assert faults.problems["folder"]["detail"].startswith("more/empty.mat: cannot be read")


def test_a_run_says_when_it_waits_for_another(faults):
    faults.run("--tags", "build").succeeded()
    (faults.workspace / "lock").touch()
    (faults.workspace / "lock").chmod(0o666)
    with faults.in_background() as waiting:
        with locked(faults.workspace / "lock"):
            assert any(line.startswith("Waiting for another run") for line in waiting.stdout)
        assert "1 of 1 task verified" in waiting.stdout.read()


def test_a_removed_job_runs_again_and_a_held_one_fails(faults):
    faults.campaign["sweep"]["how"] = ["slow"]
    faults.run("-e", "roost_wait=false").succeeded()
    assert faults.summary["pending"] == 1

    faults.site.condor("condor_rm", faults.running_job())
    wait_for(lambda: not faults.site.condor("condor_q", "-af", "ClusterId"))
    assert "left the queue without a result): slow" in faults.run(roost_wait=False).succeeded().output

    faults.site.condor("condor_hold", faults.running_job(), "-reason", "for maintenance")
    faults.run().failed()
    assert faults.problems["slow"]["cause"] == "held"
    assert "for maintenance" in faults.problems["slow"]["detail"]
    assert faults.site.condor("condor_q", "-af", "ClusterId") == ""


def test_a_later_run_takes_over_from_one_that_is_still_waiting(faults):
    faults.campaign["sweep"]["how"] = ["slow"]
    with faults.in_background() as earlier:
        faults.running_job()
        faults.edit("src/misbehave.m", "pause(600)", "pause(0)")
        assert "Withdraw 1 task of faults (app changed): slow" in faults.run().succeeded().output
        assert "Another run has since changed the campaign" in earlier.communicate(timeout=120)[0]
    assert faults.summary["verified"] == 1


def test_two_runs_at_once_submit_each_task_once(faults):
    faults.campaign["sweep"]["copy"] = list(range(6))
    del faults.campaign["label"]
    with faults.in_background() as one, faults.in_background() as other:
        for run in (one, other):
            assert "6 of 6 tasks verified" in run.communicate(timeout=120)[0]
    assert faults.events(START) == 6


def test_a_job_is_found_by_its_tag_if_the_controller_died_before_noting_its_id(faults):
    faults.run(roost_wait=False).succeeded()
    intent, ids = sorted(faults.workspace.glob("ledger/faults/*.json"))
    assert '"job_id": null' in intent.read_text()
    ids.unlink()
    faults.run().succeeded()
    assert (faults.summary["verified"], faults.events(START)) == (1, 1)
