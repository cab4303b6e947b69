"""The operations `campaign` and `campaign_info`, from their options to what the action plugins read."""

from __future__ import annotations

from ..disk import locked
from ..reconcile import bulletins, follower, outcome, settled
from ..reconcile.mode import Mode
from ..reconcile.picking import pick, picks_all
from ..reconcile.polling import Glance, Poller
from ..reconcile.step import Progress, Reconciler, Request
from ..schedulers.base import Scheduler
from ..spec import fields
from ..store.layout import Home, Workspace
from ..store.orders import await_closing
from . import build_job, fingerprint_job
from .call import Call, Result
from .project import LOCK_SECONDS, Arrival, use_scheduler

_NO_CHANGE: Result = {"changed": False, "actions": [], "diff": [], "refusal": None, "undecided": False}


def run(call: Call) -> Result:
    if not call.dry_run:
        call.require("scipy")
    return (later_call if call.options["polling"] else first_call)(call)


def first_call(call: Call) -> Result:
    given, home, dry_run = call.options, call.home, call.dry_run
    most = fields.seconds(given["max_recompute"], "roost_max_recompute", least=0)
    arrival = Arrival(call, dry_run=dry_run)
    workspace = arrival.workspace
    lacking = build_job.lacking_builds(arrival.snapshot, arrival.campaigns, home, workspace)
    if lacking and not dry_run:
        with locked(workspace.lock, patience=LOCK_SECONDS):
            own = use_scheduler(call, Workspace(workspace.builds))
            if waiting := build_job.run_builds(lacking, workspace, own, call.announce):
                return {**_NO_CHANGE, "waiting": waiting, "fingerprint_jobs": given["fingerprint_jobs"]}
    if (unseen := fingerprint_job.unseen_paths(arrival.snapshot, arrival.campaigns, home, workspace)) and not dry_run:
        tags = dict(given["fingerprint_jobs"])
        own = use_scheduler(call, Workspace(workspace.tracked))
        if waiting := fingerprint_job.scan_on_workers(unseen, tags, workspace, own):
            return {**_NO_CHANGE, "waiting": waiting, "fingerprint_jobs": tags}
    if (
        not lacking
        and picks_all(given["labels"])
        and not given["retry_failed"]
        and (known := _as_settled(arrival, home))
    ):
        return {**_NO_CHANGE, "outcome": outcome.as_text(known)}
    built = [*([] if dry_run else arrival.build()), *map(build_job.action_of, lacking)]
    campaigns = arrival.resolved()
    mode = Mode(dry_run=dry_run, fresh=True, thorough=True, retry_failed=given["retry_failed"])
    request = Request(campaigns, mode, {}, pick(campaigns, given["labels"]), most, given["follower"])
    scheduler = use_scheduler(call, workspace)
    progress = Reconciler(home, workspace, scheduler, patience=LOCK_SECONDS).advance(request)
    result = _after_a_step(call, progress, progress.began_with, home, workspace, scheduler)
    return {**result, "changed": result["changed"] or bool(built), "actions": built + result["actions"]}


def later_call(call: Call) -> Result:
    given, home = call.options, call.home
    identities, since = given["polling"]["identities"], given["polling"]["since"]
    workspace = home.project(given["project"]["name"])
    await_closing(workspace, identities, given["polling"]["pause"])
    scheduler = use_scheduler(call, workspace)
    found = Poller(home, workspace, scheduler, given["follower"], given["wait"], LOCK_SECONDS).poll(identities)
    if not isinstance(found, Glance):
        return _after_a_step(call, found, since, home, workspace, scheduler)
    campaigns = {name: bulletin.counts_since(since[name]) for name, bulletin in found.bulletins.items()}
    told = outcome.as_text({"campaigns": campaigns, "finished": False})
    return {**_NO_CHANGE, "followed": found.followed, "outcome": told}


def status(call: Call) -> Result:
    arrival, home = Arrival(call, dry_run=True), call.home
    fingerprint_job.unseen_paths(arrival.snapshot, arrival.campaigns, home, arrival.workspace)
    if known := _as_settled(arrival, home):
        return {"changed": False, "outcome": outcome.as_text(known), "remarks": [outcome.NO_FOLLOWER]}
    scheduler = use_scheduler(call, arrival.workspace)
    runner = Reconciler(home, arrival.workspace, scheduler, patience=LOCK_SECONDS)
    progress = runner.advance(Request(arrival.resolved(), Mode(dry_run=True, thorough=True)))
    described = outcome.describe(progress, scheduler, progress.began_with, in_full=True)
    return {"changed": False, "outcome": outcome.as_text(described), "remarks": outcome.remarks(progress)}


def _as_settled(arrival: Arrival, home: Home) -> Result | None:
    return settled.recall(arrival.snapshot, arrival.campaigns, arrival.reported, home, arrival.workspace, LOCK_SECONDS)


def _after_a_step(
    call: Call,
    progress: Progress,
    since: dict[str, list[int]],
    home: Home,
    workspace: Workspace,
    scheduler: Scheduler,
) -> Result:
    courses = progress.courses
    finished = not (progress.moving and call.options["wait"]) or progress.is_stuck
    described = outcome.describe(progress, scheduler, since, in_full=finished)
    if not finished:
        bulletins.post(progress, workspace, scheduler)
    elif not (call.dry_run or progress.refusal):
        settled.keep(progress, described, home, workspace)
    return {
        "changed": any(course.ledger.changed or course.notes.sentences() for course in courses.values()),
        "actions": outcome.actions(progress),
        "diff": progress.differences,
        "followed": follower.is_at_work(progress.jobs),
        "refusal": progress.refusal,
        "undecided": progress.undecided,
        "polling": {"identities": {name: course.order.identity for name, course in courses.items()}, "since": since},
        "outcome": outcome.as_text(described),
    }
