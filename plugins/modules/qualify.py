#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: qualify
short_description: Have each worker prove that it can run each runtime
version_added: 0.1.0
description:
  - Runs a job with a known answer on each worker that has a free slot, and prints a table. It needs no root.
  - A verdict is kept in O(home) until the worker or the runtime changes. Campaigns avoid the workers that failed.
  - The task fails only if a runtime that the project uses has failed on every worker.
  - It needs what M(roost.matlab.python_env), M(roost.matlab.runtime) and M(roost.matlab.app) make.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
  - roost.matlab.common.project
  - roost.matlab.common.shipment
  - roost.matlab.common.personal_pool
options:
  patience:
    description: How long a job may take to start, after which its worker counts as untested.
    type: raw
    default: 2m
  retry_failed:
    description: Try again the workers that failed or took no job, though nothing about them has changed.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Try the campus's Octave on its workers
  roost.matlab.qualify:
    project:
      name: site
      runtimes: {octave: {engine: octave, root: /shared/octave}}
"""

RETURN = r"""
workers:
  description:
    - A row for each worker and runtime.
    - Its C(state) is V(passed), V(loads), V(failed), V(untested) or, in check mode, V(due).
  returned: unless the project could not be read
  type: list
  elements: dict
  sample: [{worker: w1, runtime: R2025b, title: R2025b Update 2, state: passed, cause: "", detail: ""}]
"""

from dataclasses import replace
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.campaign.verdicts import Verdict, read_verdicts
from ..module_utils.disk import locked
from ..module_utils.engines.builds import ensure_builds
from ..module_utils.entry import POOL_OPTIONS, run_module, use_roost_python
from ..module_utils.home import Home, Workspace
from ..module_utils.project_entry import LOCK_SECONDS, PROJECT_OPTIONS, received, use_scheduler
from ..module_utils.qualify.survey import Row, plan, try_workers
from ..module_utils.qualify.trial import make_trial, own_app
from ..module_utils.spec import fields
from ..module_utils.spec.runtimes import parse_runtimes


def described(row: Row) -> dict[str, str]:
    verdict = row.verdict or Verdict("due")
    names = {"worker": row.worker, "runtime": row.trial.runtime.name, "title": row.trial.title}
    return {**names, "state": verdict.state, "cause": verdict.cause, "detail": verdict.detail}


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    given, dry_run = module.params, module.check_mode
    use_roost_python(module, home, needs=[] if dry_run else ["scipy"])
    patience = fields.seconds(given["patience"], "qualify_patience")
    wish, workspace = received(module, home, needs_files=not dry_run)
    runtimes = parse_runtimes(wish.variables["runtimes"])
    own = Workspace(home.qualify)
    scheduler = use_scheduler(module, home, own)
    rows: list[Row] = []
    with locked(own.lock, read_only=dry_run, patience=LOCK_SECONDS):
        apps = {app: wish.project.apps[app] for app in map(own_app, runtimes)}
        ensure_builds(replace(wish.project, apps=apps), wish.shipment, workspace, dry_run=dry_run)
        for runtime in {runtime.key: runtime for runtime in runtimes.values()}.values():
            trial = make_trial(runtime, wish, home, workspace, dry_run=dry_run)
            slots, known = scheduler.slots(trial.resources), read_verdicts(home, runtime.key)
            rows += plan(trial, slots, known, retry_failed=given["retry_failed"])
        if (due := [row for row in rows if row.verdict is None]) and not dry_run:
            try_workers(due, home, scheduler, patience)
    return {"changed": bool(due), "workers": [described(row) for row in rows]}


def main() -> None:
    run_module(
        converge,
        {
            **PROJECT_OPTIONS,
            **POOL_OPTIONS,
            "patience": {"type": "raw", "default": "2m"},
            "retry_failed": {"type": "bool", "default": False},
        },
    )


if __name__ == "__main__":
    main()
