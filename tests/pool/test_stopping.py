"""A pack that is stopped delivers the tasks that it has finished, and the others run later, uncharged."""

import pytest

from tests.support import Journalled, wait_for

pytestmark = pytest.mark.scheduler

SCRIPT = 'trap "exit 0" TERM; echo half >out; (($1 != 3)) || await go; echo whole >>out'


def start_pack(study, script=SCRIPT, **settings):
    """Return the id of a job of four tasks, whose third is running."""
    study.only(script, sweep={"n": [1, 2, 3, 4]}, args=["{n}"], outputs=["out"], pack=4, **settings)
    study.run(roost_wait=False, roost_follower=False).succeeded()
    wait_for(lambda: len(study.starts) == 3)
    study.new_starts()
    return study.summary["scheduler_ids"][0]


def assert_only_the_rest_runs(study):
    (study.shared / "go").touch()
    study.run(roost_follower=False).succeeded()
    assert study.new_starts() == ["first/n=3", "first/n=4"]
    assert [path.read_text() for path in study.results.glob("*/out")] == ["half\nwhole\n"] * 4
    assert {row["attempts"] for row in study.rows.values()} == {"1"}


@pytest.mark.parametrize("how", ["evict", "remove", "cancel", "hold"])
def test_a_stopped_pack_runs_no_finished_task_again(journalled, how):
    study, queue = journalled, journalled.site.queue
    job = start_pack(study)
    if how == "cancel":
        study.playbook("cancel").succeeded()
    else:
        getattr(queue, how)(job)
    wait_for(lambda: list(study.workspace.glob("jobs/*/0.tar")))
    if how == "hold":
        queue.release(job)
    if how in ("evict", "hold"):
        queue.hasten(job)
    assert_only_the_rest_runs(study)


@pytest.mark.any_release
def test_a_pack_at_the_schedulers_time_limit_runs_no_finished_task_again(journalled):
    study = journalled
    job = start_pack(study, resources={"htcondor": {"allowed_execute_duration": 12}})
    if study.site.scheduler == "slurm":
        study.site.slurm("scontrol", "update", f"JobId={job}", "EndTime=now+1")
    wait_for(lambda: list(study.workspace.glob("jobs/*/0.tar")))
    assert_only_the_rest_runs(study)
    assert study.summary["jobs"] == 1  # the rest was not divided


@pytest.mark.only_on("htcondor")
@pytest.mark.any_release
def test_a_pack_that_is_evicted_after_the_schedd_has_crashed_starts_only_once(site, project_folder):
    with site.spare_pool() as own:
        study = Journalled(own, project_folder)
        job = start_pack(study)
        own.queue.restart()
        wait_for(lambda: "Job reconnected" in next(study.workspace.glob("jobs/*/events.log")).read_text())
        own.queue.evict(job)
        wait_for(lambda: list(study.workspace.glob("jobs/*/0.tar")))
        assert_only_the_rest_runs(study)


@pytest.mark.only_on("slurm")
def test_a_pack_delivers_when_slurm_warns_of_its_time_limit(journalled):
    study = journalled
    job = start_pack(study, resources={"time": "1h"})
    study.site.slurm("scontrol", "update", f"JobId={job}", "EndTime=now+80")
    study.wait_until_it_ends()
    assert "JobState=COMPLETED" in study.site.slurm("scontrol", "show", "job", job)
    assert_only_the_rest_runs(study)


@pytest.mark.only_on("htcondor")
@pytest.mark.any_release
def test_a_pack_that_is_evicted_without_notice_is_not_charged(journalled):
    study = journalled
    study.site.condor("condor_vacate_job", "-fast", start_pack(study, retry={"attempts": 1}))
    study.wait_until_it_ends()
    (study.shared / "go").touch()
    study.run(roost_follower=False).succeeded()
    assert {row["attempts"] for row in study.rows.values()} == {"1"}
