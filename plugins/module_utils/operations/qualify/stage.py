"""The operation `qualify`, from its options to the rows that its action plugin prints."""

from __future__ import annotations

from dataclasses import replace

from ...apps.builds import ensure_builds
from ...disk import locked
from ...spec import fields
from ...spec.runtimes import parse_runtimes
from ...store.layout import Workspace
from ...store.qualification import FAILED, Qualification, read_qualifications
from ..call import Call, Result
from ..project import LOCK_SECONDS, Arrival, use_scheduler
from .survey import Row, plan, try_workers
from .trial import make_trial, own_app


def qualify(call: Call) -> Result:
    given, home, dry_run = call.options, call.home, call.dry_run
    if not dry_run:
        call.require("scipy")
    patience = fields.seconds(given["patience"], "qualify_patience")
    arrival = Arrival(call, dry_run=dry_run)
    snapshot, workspace = arrival.snapshot, arrival.workspace
    runtimes = parse_runtimes(snapshot.variables["runtimes"])
    own = Workspace(home.qualify)
    scheduler = use_scheduler(call, own)
    rows: list[Row] = []
    with locked(own.lock, read_only=dry_run, patience=LOCK_SECONDS):
        apps = {app: snapshot.project.apps[app] for app in map(own_app, runtimes)}
        ensure_builds(replace(snapshot.project, apps=apps), snapshot.manifest, workspace, dry_run=dry_run)
        for runtime in {runtime.key: runtime for runtime in runtimes.values()}.values():
            trial = make_trial(runtime, snapshot, home, workspace, dry_run=dry_run)
            slots, known = scheduler.slots(trial.resources), read_qualifications(home, runtime.key)
            rows += plan(trial, slots, known, retry_failed=given["retry_failed"])
        if (due := [row for row in rows if row.result is None]) and not dry_run:
            try_workers(due, home, scheduler, patience)
    workers = [_described(row) for row in rows]
    result = {"changed": bool(due), "workers": workers}
    used = (campaign.app for campaign in snapshot.project.campaigns.values() if not dry_run)
    for name in sorted({app.runtime.name for app in used if app.runtime and app.entry}):
        if {row["state"] for row in workers if row["runtime"] == name} == {FAILED}:
            msg = (
                f"roost_runtimes.{name}: expected a worker that can run it, found that every one failed. "
                "Mend the causes in the table, and run with -e roost_retry_failed=true."
            )
            return {**result, "failed": True, "msg": msg}
    return result


def _described(row: Row) -> dict[str, str]:
    result = row.result or Qualification("due")
    names = {"worker": row.worker, "runtime": row.trial.runtime.name, "title": row.trial.title}
    return {**names, "state": result.state, "cause": result.cause, "detail": result.detail}
