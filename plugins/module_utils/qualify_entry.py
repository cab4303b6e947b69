"""The call of the module `qualify`, from its options to the rows that its action plugin prints."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .apps.builds import ensure_builds
from .disk import locked
from .operations.qualify.survey import Row, plan, try_workers
from .operations.qualify.trial import make_trial, own_app
from .project_entry import LOCK_SECONDS, received, use_scheduler
from .spec import fields
from .spec.runtimes import parse_runtimes
from .store.layout import Home, Workspace
from .store.qualification import Qualification, read_qualifications


def qualify(module: AnsibleModule, home: Home) -> dict[str, Any]:
    given, dry_run = module.params, module.check_mode
    patience = fields.seconds(given["patience"], "qualify_patience")
    snapshot, workspace = received(module, home, needs_files=not dry_run)
    runtimes = parse_runtimes(snapshot.variables["runtimes"])
    own = Workspace(home.qualify)
    scheduler = use_scheduler(module, home, own)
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
    return {"changed": bool(due), "workers": [_described(row) for row in rows]}


def _described(row: Row) -> dict[str, str]:
    result = row.result or Qualification("due")
    names = {"worker": row.worker, "runtime": row.trial.runtime.name, "title": row.trial.title}
    return {**names, "state": result.state, "cause": result.cause, "detail": result.detail}
