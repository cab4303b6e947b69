"""What starts, what is withdrawn, how it is packed, and who is to blame."""

import time
from dataclasses import replace

import pytest
from plugins.module_utils.planner.status import Dependencies, TaskStatus

from plugins.module_utils.model.causes import Problem
from plugins.module_utils.model.jobs import Job, JobState, Slot
from plugins.module_utils.model.offers import shortfall
from plugins.module_utils.model.records import State
from plugins.module_utils.model.tasks import RunRequest
from plugins.module_utils.planner.dependencies import families
from plugins.module_utils.planner.idle import explain_idle
from plugins.module_utils.planner.packing import auto_pack, lots
from plugins.module_utils.planner.picking import named_labels
from plugins.module_utils.planner.worker_health import blame, trial
from plugins.module_utils.spec.campaigns import Need
from plugins.module_utils.spec.resources import Resources
from tests.planning import KEY, QUEUED, SLOTS, decide, expand, wanted_of


def failed(cause, **changes):
    return replace(QUEUED, state=State.FAILED, problem=Problem(cause, "detail"), **changes)


@pytest.mark.parametrize(
    ("record", "change", "start"),
    [
        (replace(QUEUED, state=State.VERIFIED), {"resources": "large"}, None),
        (replace(QUEUED, state=State.VERIFIED), {"key": {**KEY, "arguments": "2"}}, (1, None, None)),
        (failed("error"), {"resources": "large"}, None),
        (failed("wrong_result"), {}, None),
        (failed("lost"), {}, (2, 1000, 60)),
        (failed("lost", attempts=4), {}, None),
        (failed("time_limit"), {}, (2, 1000, 120)),
        (failed("time_limit", attempts=3), {}, (4, 1000, 3600)),
        (failed("time_limit", time=3600), {}, None),
        (failed("time_limit", attempts=4), {}, None),
        (failed("time_limit", attempts=4), {"retry": "raised"}, (2, 1000, 120)),
        (failed("time_limit", attempts=4), {"resources": "large"}, (1, None, None)),
        (failed("out_of_memory"), {}, (2, 2000, 60)),
        (failed("out_of_memory", attempts=3), {}, (4, 16000, 60)),  # the most that a worker has
        (failed("out_of_memory", memory=16000), {}, None),
        (failed("missing_library", worker="w1", started=1.0), {}, (1, 1000, 60)),
        (failed("missing_library", worker="w1", started=1.0, tried=[{"worker": "w2"}]), {}, None),
    ],
)
def test_what_runs_again_and_with_what(campaign, record, change, start):
    wanted = wanted_of(campaign(retry={"attempts": 4, "max_memory": "32GB", "max_time": "1h"}), **change)
    found = decide(wanted, [record])[0]["main"].start
    assert (found and (found.attempt, found.memory, found.time)) == start


@pytest.mark.parametrize(
    ("change", "job", "withdrawal"),
    [
        ({}, Job("1.0", JobState.IDLE), None),
        ({}, Job("1.0", JobState.HELD, "out_of_disk"), "out_of_disk"),
        ({}, Job("1.0", JobState.HELD, "held_by_person"), None),
        ({"resources": "large"}, Job("1.0", JobState.IDLE), "withdrawn"),
        ({"resources": "large"}, Job("1.0", JobState.RUNNING), None),
        ({"key": {"app": "2"}}, Job("1.0", JobState.RUNNING), "withdrawn"),
        ({"key": {"app": "2"}}, Job("1.0", JobState.LEAVING), None),
    ],
)
def test_a_task_with_a_live_job_may_be_withdrawn_but_never_started(campaign, change, job, withdrawal):
    standings, decided = decide(wanted_of(campaign(), **change), [QUEUED], {"b/0": job})
    assert standings["main"].start is None
    assert [why.problem.cause for why in decided.withdraw.values()] == ([withdrawal] if withdrawal else [])


@pytest.mark.parametrize(("state", "withdrawn"), [(JobState.RUNNING, False), (JobState.IDLE, True)])
def test_a_running_pack_is_spared_for_the_tasks_that_are_still_wanted(campaign, state, withdrawn):
    pack = [QUEUED, replace(QUEUED, label="gone", slot=1)]
    assert bool(decide(wanted_of(campaign()), pack, {"b/0": Job("1.0", state)})[1].withdraw) == withdrawn


@pytest.mark.parametrize(
    ("tasks", "seconds", "free", "size"),
    [
        (1000, None, 12, 1),
        (10_000, 5, 12, 120),
        (2000, 5, 12, 167),
        (120, 5, 12, 10),
        (5, 5, 12, 1),
        (1000, 3600, 1, 1),
        (10**6, 0, 1, 1000),
    ],
)
def test_auto_packs(tasks, seconds, free, size):
    assert auto_pack(tasks, seconds, free) == size


def test_more_jobs_than_one_submit_takes_go_in_by_parts(campaign):
    wanted = wanted_of(campaign(sweep={"n": {"from": 1, "to": 45_000}}, pack=1))
    parts = lots(list(decide(wanted)[0].values()), wanted, None, SLOTS, (), 100_000, 20_000)
    assert [len(lot.packs) for lot in parts] == [15_000] * 3
    assert [pack[0].label for lot in parts for pack in lot.packs] == list(wanted.specs)


def test_a_request_must_fit_one_worker_as_a_whole():
    slots = [Slot("wide", 32, 1000, 9000, 0, 0), Slot("deep.lab.test", 2, 64_000, 9000, 0, 0, 1, "NVIDIA A100")]
    assert shortfall(slots, Resources(only_on=["deep"], gpus=1, gpu_type="a100")) is None
    assert "most on offer is 1000MB (among the workers that meet the rest)" in shortfall(slots, Resources(cpus=8))
    assert "type H100, and on offer are NVIDIA A100" in shortfall(slots, Resources(gpus=1, gpu_type="H100"))
    assert shortfall([], Resources(cpus=1000)) is None, "a pool that shows nothing cannot be judged"


def test_one_probe_tells_a_bad_worker_from_bad_tasks():
    now = time.time()
    fine = replace(QUEUED, label="fine", state=State.VERIFIED, worker="w1", started=now)
    odd = [failed("error", label=label, worker="w2", started=now) for label in "abc"]
    assert not blame(odd).elsewhere, "nothing has succeeded anywhere"
    assert not blame([fine, *odd[:2]]).elsewhere
    assert not blame([fine, *odd, failed("error", label="d", worker="w1", started=now + 1)]).elsewhere
    assert blame([fine, *odd]).elsewhere == {"a"}

    probe = replace(odd[0], worker="w1", tried=[trial(odd[0])])
    assert not blame([fine, probe, *odd[1:], replace(odd[1], label="e")]).elsewhere, "it failed there too"
    convicted = blame([fine, replace(probe, state=State.VERIFIED), *odd[1:]])
    assert (list(convicted.bad), convicted.elsewhere) == (["w2"], {"b", "c"})
    assert not blame([replace(fine, worker="w2", started=now + 1), replace(probe, state=State.VERIFIED)]).bad


def test_a_worker_that_holds_every_job_is_suspected_too():
    now = time.time()
    fine = replace(QUEUED, label="fine", state=State.VERIFIED, worker="w1", started=now)
    assert blame([fine, *(failed("held", label=label, worker="w2", held_at=now) for label in "abc")]).elsewhere == {"a"}


def test_too_many_failures_do_not_stop_the_probe_that_may_explain_them(campaign):
    wanted = wanted_of(campaign(sweep={"n": [1, 2, 3, 4, 5]}, abort_after_failures=2))
    fine = replace(QUEUED, label="n=4", state=State.VERIFIED, worker="w1", started=1.0)
    odd = [failed("error", label=f"n={n}", worker="w2", started=2.0) for n in (1, 2, 3)]
    standings = decide(wanted, [fine, *odd])[0].values()
    assert [each.state for each in standings] == ["pending", "failed", "failed", "verified", "cancelled"]


@pytest.mark.parametrize(("only_on", "avoid"), [(["w1", "w2"], ("w2",)), (["w2"], ())])
def test_a_job_is_withdrawn_from_a_bad_worker_only_if_the_next_would_avoid_it(campaign, only_on, avoid):
    wanted = wanted_of(campaign(sweep={"n": [1, 2]}, resources={"only_on": only_on}))
    proof = replace(QUEUED, label="n=1", state=State.VERIFIED, tried=[{"worker": "w2", "at": time.time()}])
    standings, decided = decide(wanted, [proof])
    assert [lot.avoid for lot in lots([standings["n=2"]], wanted, None, SLOTS, decided.blame.bad, 9, 9)] == [avoid]
    idle = decide(wanted, [proof, replace(QUEUED, label="n=2")], {"b/0": Job("1.0", JobState.IDLE)})[1]
    assert bool(idle.withdraw) == bool(avoid)


@pytest.mark.parametrize(("fitted", "starts"), [(False, False), (True, True)])
def test_a_worker_that_leaves_in_mid_campaign_is_waited_for(campaign, fitted, starts):
    wanted = wanted_of(campaign(resources={"only_on": ["w3"]}))
    standings = decide(wanted)[0]
    notice = explain_idle(standings.values(), wanted, RunRequest(fitted=fitted), {}, lambda: SLOTS)
    assert (notice or standings["main"].problem).cause == "unmatchable"
    assert (standings["main"].start is not None) == starts


@pytest.mark.parametrize(("cause", "runs"), [("broken_check", False), ("wrong_result", True)])
def test_a_broken_check_does_not_cost_a_stale_result_that_is_to_be_kept(campaign, cause, runs):
    wanted = wanted_of(campaign(recompute="never"), key={**KEY, "app": "2"})
    assert (decide(wanted, [failed(cause)])[0]["main"].start is not None) == runs


@pytest.mark.parametrize(
    ("states", "allowed", "family"),
    [
        ("verified verified excluded", 0, "ready"),
        ("verified pending failed", 0, "blocked"),
        ("verified pending failed", 1, "waiting"),
        ("verified verified failed", 1, "ready"),
        ("verified failed failed", "50%", "blocked"),
        ("verified verified cancelled", 3, "blocked"),
        ("failed failed failed", "100%", "blocked"),
        ("excluded excluded excluded", 0, "excluded"),
    ],
)
def test_when_a_merge_may_start(campaign, states, allowed, family):
    parent = campaign(sweep={"n": [1, 2, 3]}, allow_failed=allowed)
    specs = wanted_of(parent).specs
    standings = {
        label: TaskStatus(specs[label], Dependencies(), KEY, None, state)
        for label, state in zip(specs, states.split(), strict=True)
    }
    merge = replace(campaign(), needs=[Need("c")])
    assert families(merge, expand(merge), {"c": (parent, standings)})["main"].state == family


@pytest.mark.parametrize(
    ("typed", "labels"),
    [("a,b", {"a", "b"}), ("s=1,n=2", {"s=1,n=2"}), ("a\ns=1,n=2\n", {"a", "s=1,n=2"}), ([7], {"7"})],
)
def test_labels_as_people_type_them(typed, labels):
    assert named_labels(typed, {"a", "b", "7", "s=1,n=2"}) == labels
