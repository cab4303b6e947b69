#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: campaign
short_description: Run a project's campaigns on HTCondor, and verify their results
version_added: 0.1.0
description:
  - Brings each task of each campaign to a verified result. It collects the jobs that have ended, checks their outputs
    with scipy, and submits what is missing or out of date through the C(htcondor2) bindings.
  - The action plugin ships the project, polls, prints a summary, and writes the reports on the controller.
  - The task fails if a campaign has more failed tasks than it allows, or stuck ones.
  - Interrupting it loses nothing, and leaves the jobs running.
  - It needs what M(roost.matlab.python_env), M(roost.matlab.runtime) and M(roost.matlab.app) make.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
  - roost.matlab.common.project
  - roost.matlab.common.shipment
  - roost.matlab.common.personal_pool
  - roost.matlab.common.pick
options:
  wait:
    description: Whether to wait for the jobs. If not, the follower carries the project to its end.
    type: bool
    default: true
  retry_failed:
    description: Run failed tasks again, though nothing about them has changed.
    type: bool
    default: false
  wait_timeout:
    description: The longest wait, such as V(2h). The task then fails, and the jobs go on.
    type: raw
  max_recompute:
    description: The most recorded task time that may be redone because something changed. More fails the task first.
    type: raw
    default: 24h
  follower:
    description: Whether a job of the project's own carries it on while no play is waiting.
    type: bool
    default: true
  polling:
    description: Says which orders a later call of the run follows, and how long it first pauses.
      The action plugin sets this.
    type: dict
"""

EXAMPLES = r"""
- name: Run a sweep and check each result
  roost.matlab.campaign:
    project:
      folder: studies/overlap
      runtimes: {octave: {engine: octave}}
      default_runtime: octave
      apps:
        overlap: {source: src, entry: window_overlap, argument_style: text}
      campaigns:
        overlap:
          app: overlap
          sweep: {n: [64, 128]}
          args: ["{n}"]
          outputs: [result.mat]
          verify:
            result.mat: {reference: expected.py}
"""

RETURN = r"""
actions:
  description: What was done or, in check mode, would be done.
  returned: success
  type: list
  elements: str
campaigns:
  description: For each campaign, the main figures of its C(summary.json).
  returned: unless the project could not be run at all
  type: dict
  sample: {overlap: {tasks: 2, verified: 2, failed: 0, pending: 0, submitted: 2, results_dir: /data/results}}
"""

import json
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.campaign import outcome
from ..module_utils.campaign.advance import Request, Runner
from ..module_utils.campaign.course import Mode
from ..module_utils.campaign.orders import await_closing
from ..module_utils.campaign.picking import pick
from ..module_utils.campaign.recall import Recall
from ..module_utils.entry import POOL_OPTIONS, run_module, use_roost_python
from ..module_utils.home import Home, Workspace
from ..module_utils.project_entry import LOCK_SECONDS, PICK_OPTIONS, PROJECT_OPTIONS, use_scheduler, wanted_campaigns
from ..module_utils.spec import fields


def first_request(module: AnsibleModule, home: Home) -> tuple[Request, Workspace]:
    given = module.params
    campaigns, workspace = wanted_campaigns(module, home, dry_run=module.check_mode)
    mode = Mode(dry_run=module.check_mode, fresh=True, thorough=True, retry_failed=given["retry_failed"])
    most = fields.seconds(given["max_recompute"], "roost_max_recompute", least=0)
    return Request(campaigns, mode, {}, pick(campaigns, given["labels"]), most, given["follower"]), workspace


def later_request(module: AnsibleModule, home: Home) -> tuple[Request, Workspace]:
    given = module.params
    workspace = home.project(given["project"]["name"])
    await_closing(workspace, given["polling"]["identities"], given["polling"]["pause"])
    campaigns, identities = Recall(home, workspace).ordered(given["polling"]["identities"])
    identities |= given["polling"]["identities"]
    return Request(campaigns, Mode(), identities, use_follower=given["follower"]), workspace


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    given = module.params
    use_roost_python(module, home, needs=[] if module.check_mode else ["scipy"])
    request, workspace = (later_request if given["polling"] else first_request)(module, home)
    scheduler = use_scheduler(module, home, workspace)

    progress = Runner(home, workspace, scheduler, patience=LOCK_SECONDS).advance(request)

    courses = progress.courses
    since = given["polling"]["since"] if given["polling"] else progress.began_with
    finished = not (progress.moving and given["wait"]) or any(course.is_unmatchable for course in courses.values())
    return {
        "changed": any(course.ledger.changed or course.notes for course in courses.values()),
        "actions": outcome.actions(progress),
        "diff": progress.differences,
        "followed": outcome.is_followed(progress),
        "refusal": progress.refusal,
        "polling": {"identities": {name: course.order.identity for name, course in courses.items()}, "since": since},
        "outcome": json.dumps(outcome.describe(progress, scheduler, since, in_full=finished)),
    }


def main() -> None:
    run_module(
        converge,
        {
            **PROJECT_OPTIONS,
            **POOL_OPTIONS,
            **PICK_OPTIONS,
            "wait": {"type": "bool", "default": True},
            "wait_timeout": {"type": "raw"},
            "retry_failed": {"type": "bool", "default": False},
            "max_recompute": {"type": "raw", "default": "24h"},
            "follower": {"type": "bool", "default": True},
            "polling": {"type": "dict"},
        },
    )


if __name__ == "__main__":
    main()
