"""The ledger, the plan, and what is made of a job's delivery."""

import io
import json
import tarfile
from dataclasses import replace

import pytest

from plugins.module_utils.campaign.collect import collect, undelivered
from plugins.module_utils.campaign.ledger import Ledger, Record, State
from plugins.module_utils.campaign.outputs import place
from plugins.module_utils.campaign.plan import plan
from plugins.module_utils.campaign.wanted import Goal
from plugins.module_utils.errors import RoostError
from plugins.module_utils.home import Workspace
from plugins.module_utils.results.problems import Problem
from plugins.module_utils.schedulers.base import Job, JobState

KEY = {"app": "1", "arguments": "1"}
GOAL = Goal(task=None, key=KEY, resources="small", rules="")
QUEUED = Record("t", State.QUEUED, KEY, "small", "batch/0", attempts=1, job_id="1.0")


def failed(cause):
    return replace(QUEUED, state=State.FAILED, problem=Problem(cause, "detail"))


def test_the_ledger_keeps_each_tasks_last_record_in_few_files(tmp_path):
    Ledger(tmp_path).commit([replace(failed("error"), label="first")])
    for attempts in range(70):
        Ledger(tmp_path).commit([replace(QUEUED, attempts=attempts)])
    assert Ledger(tmp_path).records == {
        "first": replace(failed("error"), label="first"),
        "t": replace(QUEUED, attempts=69),
    }
    assert len(list(tmp_path.iterdir())) < 10


@pytest.mark.parametrize(
    ("contents", "message"), [('{"format": 2}', "found format 2"), ('{"format": 1, "rec', "is damaged")]
)
def test_a_ledger_that_cannot_be_read_is_refused_and_kept(tmp_path, contents, message):
    (tmp_path / "000000001.json").write_text(contents)
    with pytest.raises(RoostError, match=message):
        Ledger(tmp_path)
    assert (tmp_path / "000000001.json").read_text() == contents


@pytest.mark.parametrize(
    ("record", "change", "retry_failed", "reason"),
    [
        (replace(QUEUED, state=State.VERIFIED), {"resources": "large"}, True, None),
        (replace(QUEUED, state=State.VERIFIED), {"key": {**KEY, "arguments": "2"}}, False, "arguments changed"),
        (failed("error"), {"resources": "large"}, False, None),
        (failed("error"), {}, True, "roost_retry_failed is set"),
        (failed("broken_check"), {}, True, None),
        (failed("time_limit"), {}, False, None),
        (failed("time_limit"), {"resources": "large"}, False, "resources changed"),
    ],
)
def test_what_runs_again(record, change, retry_failed, reason):
    decided = plan({"t": replace(GOAL, **change)}, {"t": record}, {}, retry_failed=retry_failed)
    assert [start.reason for start in decided.start] == ([reason] if reason else [])


@pytest.mark.parametrize(
    ("goals", "state", "cause"),
    [
        ({"t": GOAL}, JobState.IDLE, None),
        ({"t": GOAL}, JobState.HELD, "held"),
        ({"t": replace(GOAL, resources="large")}, JobState.IDLE, "withdrawn"),
        ({"t": replace(GOAL, resources="large")}, JobState.RUNNING, None),
        ({"t": replace(GOAL, key={})}, JobState.RUNNING, "withdrawn"),
        ({"t": replace(GOAL, key={})}, JobState.LEAVING, None),
        ({}, JobState.RUNNING, "withdrawn"),
    ],
)
def test_a_task_with_a_live_job_may_be_withdrawn_but_never_started(goals, state, cause):
    decided = plan(goals, {"t": QUEUED}, {"batch/0": Job("1.0", state)}, retry_failed=True)
    assert decided.start == []
    assert [problem.cause for problem in decided.withdraw.values()] == ([cause] if cause else [])


@pytest.mark.parametrize(
    ("change", "state", "attempts"),
    [
        ({}, State.PENDING, 1),
        ({"attempts": 3}, State.FAILED, 3),
        ({"job_id": None}, State.PENDING, 0),
        ({"problem": Problem("withdrawn", "")}, State.PENDING, 0),
    ],
)
def test_only_a_lost_job_costs_an_attempt(change, state, attempts):
    record = undelivered(replace(QUEUED, **change))
    assert (record.state, record.attempts) == (state, attempts)


def deliver(workspace, files, ending="ran"):
    outcome = json.dumps({"ending": ending, "status": 0, "seconds": 1, "packed": True})
    delivery = workspace.delivery(QUEUED.job)
    delivery.parent.mkdir(parents=True)
    with tarfile.open(delivery, "w") as archive:
        for name, text in {**files, "worker.txt": "w1\n", "stderr.txt": "", "outcome.json": outcome}.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return delivery


def test_a_delivery_can_be_collected_twice_and_stays_in_its_folder(tmp_path):
    workspace = Workspace(tmp_path / "p")
    deliver(workspace, {"files/a.txt": "a", "../../../../outside": "x", str(tmp_path / "absolute"): "x"})
    for record in [collect(QUEUED, "c", workspace), collect(QUEUED, "c", workspace)]:
        assert (record.state, record.worker, list(record.files)) == (State.DELIVERED, "w1", ["a.txt"])
    assert list(tmp_path.iterdir()) == [workspace.root]


def test_a_cut_delivery_is_a_lost_job(tmp_path):
    workspace = Workspace(tmp_path)
    delivery = deliver(workspace, {"files/a.txt": "a" * 2000})
    whole = delivery.read_bytes()
    for size in range(0, len(whole.rstrip(b"\0")), 256):
        delivery.write_bytes(whole[:size])
        assert collect(QUEUED, "c", workspace).problem.cause == "lost"


def test_a_worker_without_the_runtime_is_not_the_tasks_fault(tmp_path):
    deliver(Workspace(tmp_path), {}, ending="no_runtime")
    record = collect(QUEUED, "c", Workspace(tmp_path))
    assert (record.state, record.problem) == (State.PENDING, Problem("runtime_missing", "The runtime is not on w1"))


def test_a_folder_in_a_results_way_is_moved_aside(tmp_path):
    workspace = Workspace(tmp_path)
    deliver(workspace, {"files/a.txt": "new"})
    record = collect(QUEUED, "c", workspace)
    (workspace.results("c") / "t").mkdir(parents=True)
    (workspace.results("c") / "t/a.txt").write_text("old")
    assert place({"t": record}, {"t"}, "c", workspace, dry_run=False) == ["t"]
    assert (workspace.results("c") / "t/a.txt").read_text() == "new"
    assert [path.read_text() for path in tmp_path.glob("aside/c/*/t/a.txt")] == ["old"]
    assert place({"t": record}, {"t"}, "c", workspace, dry_run=False) == []
