"""When a task is taken to have run, from what the queue shows of its job."""

import time
from dataclasses import replace

import pytest

from plugins.module_utils.job import periods
from plugins.module_utils.model.jobs import Job, JobState
from plugins.module_utils.model.keys import named_paths
from plugins.module_utils.schedulers.slurm.queue import Row, ending
from tests.planning import QUEUED

NAMING = replace(QUEUED, key={**QUEUED.key, "/data": "fingerprint"})


def spans(record):
    return [period[:2] for period in periods.of(record)]


def row(state, node="n1", end="100"):
    return Row("7_0", state, node, "10", "50", end, "/", "roost", "")


@pytest.mark.parametrize("state", ["RUNNING", "SUSPENDED", "COMPLETING"])
def test_a_run_begins_when_slurm_says(state):
    assert named_paths(NAMING.key)
    assert spans(periods.as_observed(NAMING, row(state).job)) == [(50, None)]


def test_each_run_of_a_job_is_noted_once():
    record = NAMING
    for job in (
        Job("1.0", JobState.IDLE, waits_since=5),
        Job("1.0", JobState.HELD, waits_since=20, started=10),
        Job("1.0", JobState.IDLE, waits_since=30, started=10),
        Job("1.0", JobState.RUNNING, started=40),
        Job("1.0", JobState.LEAVING, started=40),
    ):
        record = periods.as_observed(record, job)
    assert spans(record) == [(10, 21), (40, None)]


def test_a_job_that_never_ran_has_no_period(tmp_path):
    assert not spans(periods.as_observed(NAMING, row("PENDING", node="").job)), "its start is a forecast"
    assert not spans(periods.as_gone(NAMING, ending(tmp_path / "0.log", row("CANCELLED", node=""))))


def test_a_job_that_is_gone_ends_when_slurm_says_and_no_later_than_now(tmp_path):
    assert spans(periods.as_gone(NAMING, ending(tmp_path / "0.log", row("NODE_FAIL")))) == [(50, 101)]
    just_now = ending(tmp_path / "0.log", row("NODE_FAIL", end=str(int(time.time()) + 1)))
    assert spans(periods.as_gone(NAMING, just_now))[0][1] <= time.time()
