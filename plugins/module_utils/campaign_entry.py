"""The calls of the modules `campaign` and `campaign_info`, from their options to what the action plugins read."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .disk import locked
from .entry import announce
from .operations import build_job, fingerprint_job
from .project_entry import LOCK_SECONDS, Arrival, use_scheduler
from .reconcile import bulletins, follower, outcome, settled
from .reconcile.mode import Mode
from .reconcile.picking import pick, picks_all
from .reconcile.polling import Glance, Poller
from .reconcile.step import Progress, Reconciler, Request
from .schedulers.base import Scheduler
from .spec import fields
from .store.layout import Home, Workspace
from .store.orders import await_closing

Result = dict[str, Any]

_NO_CHANGE: Result = {"changed": False, "actions": [], "diff": [], "refusal": None, "undecided": False}


def first_call(module: AnsibleModule, home: Home) -> Result:
    given, dry_run = module.params, module.check_mode
    most = fields.seconds(given["max_recompute"], "roost_max_recompute", least=0)
    arrival = Arrival(module, home, dry_run=dry_run)
    workspace = arrival.workspace
    lacking = build_job.lacking_builds(arrival.snapshot, arrival.campaigns, home, workspace)
    if lacking and not dry_run:
        with locked(workspace.lock, patience=LOCK_SECONDS):
            own = use_scheduler(module, home, Workspace(workspace.builds))
            if waiting := build_job.run_builds(lacking, workspace, own, announce):
                return {**_NO_CHANGE, "waiting": waiting, "fingerprint_jobs": given["fingerprint_jobs"]}
    if (unseen := fingerprint_job.unseen_paths(arrival.snapshot, arrival.campaigns, home, workspace)) and not dry_run:
        tags = dict(given["fingerprint_jobs"])
        own = use_scheduler(module, home, Workspace(workspace.tracked))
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
    scheduler = use_scheduler(module, home, workspace)
    progress = Reconciler(home, workspace, scheduler, patience=LOCK_SECONDS).advance(request)
    result = _after_a_step(module, progress, progress.began_with, home, workspace, scheduler)
    return {**result, "changed": result["changed"] or bool(built), "actions": built + result["actions"]}


def later_call(module: AnsibleModule, home: Home) -> Result:
    given = module.params
    identities, since = given["polling"]["identities"], given["polling"]["since"]
    workspace = home.project(given["project"]["name"])
    await_closing(workspace, identities, given["polling"]["pause"])
    scheduler = use_scheduler(module, home, workspace)
    found = Poller(home, workspace, scheduler, given["follower"], given["wait"], LOCK_SECONDS).poll(identities)
    if not isinstance(found, Glance):
        return _after_a_step(module, found, since, home, workspace, scheduler)
    campaigns = {name: bulletin.counts_since(since[name]) for name, bulletin in found.bulletins.items()}
    told = outcome.as_text({"campaigns": campaigns, "finished": False})
    return {**_NO_CHANGE, "followed": found.followed, "outcome": told}


def status(module: AnsibleModule, home: Home) -> Result:
    arrival = Arrival(module, home, dry_run=True)
    fingerprint_job.unseen_paths(arrival.snapshot, arrival.campaigns, home, arrival.workspace)
    if known := _as_settled(arrival, home):
        return {"changed": False, "outcome": outcome.as_text(known), "remarks": [outcome.NO_FOLLOWER]}
    scheduler = use_scheduler(module, home, arrival.workspace)
    runner = Reconciler(home, arrival.workspace, scheduler, patience=LOCK_SECONDS)
    progress = runner.advance(Request(arrival.resolved(), Mode(dry_run=True, thorough=True)))
    described = outcome.describe(progress, scheduler, progress.began_with, in_full=True)
    return {"changed": False, "outcome": outcome.as_text(described), "remarks": outcome.remarks(progress)}


def _as_settled(arrival: Arrival, home: Home) -> Result | None:
    return settled.recall(arrival.snapshot, arrival.campaigns, arrival.reported, home, arrival.workspace, LOCK_SECONDS)


def _after_a_step(
    module: AnsibleModule,
    progress: Progress,
    since: dict[str, list[int]],
    home: Home,
    workspace: Workspace,
    scheduler: Scheduler,
) -> Result:
    courses = progress.courses
    finished = not (progress.moving and module.params["wait"]) or progress.is_stuck
    described = outcome.describe(progress, scheduler, since, in_full=finished)
    if not finished:
        bulletins.post(progress, workspace, scheduler)
    elif not (module.check_mode or progress.refusal):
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
