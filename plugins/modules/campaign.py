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
  - The task fails if a task of a campaign has failed. Interrupting it loses nothing, and leaves the jobs running.
  - It needs what M(roost.matlab.python_env), M(roost.matlab.runtime) and M(roost.matlab.app) make.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
  - roost.matlab.common.project
  - roost.matlab.common.shipment
  - roost.matlab.common.personal_pool
options:
  wait:
    description: Whether to wait for the jobs. If not, a later run collects and verifies them.
    type: bool
    default: true
  retry_failed:
    description: Run failed tasks again, though nothing about them has changed.
    type: bool
    default: false
  polling:
    description: Marks the calls after a run's first. The action plugin sets this.
    type: bool
    default: false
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

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.campaign.advance import Mode, advance
from ..module_utils.campaign.summary import task_rows
from ..module_utils.campaign.wanted import want
from ..module_utils.entry import POOL_OPTIONS, PROJECT_OPTIONS, received, run_module, use_roost_python
from ..module_utils.home import Home
from ..module_utils.schedulers.htcondor import HTCondor


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    given = module.params
    mode = Mode(dry_run=module.check_mode, polling=given["polling"], retry_failed=given["retry_failed"])
    use_roost_python(module, home, needs=[] if mode.dry_run else ["htcondor2", "scipy"])
    if given["personal_pool"]:
        home.use_personal_pool()
    project, workspace, shipment = received(module, home)
    campaigns = [want(item, shipment, home, workspace, dry_run=mode.dry_run) for item in project.campaigns.values()]

    progress = advance(campaigns, workspace, HTCondor(workspace), mode)

    finished = progress.settled or mode.dry_run or not given["wait"]
    return {
        "changed": progress.changed,
        "actions": progress.actions,
        "campaigns": progress.summaries,
        "running": progress.running,
        "finished": finished,
        "rows": {
            wanted.campaign.name: task_rows(wanted, progress.records[wanted.campaign.name], workspace)
            for wanted in campaigns
            if finished
        },
    }


def main() -> None:
    run_module(
        converge,
        {
            **PROJECT_OPTIONS,
            **POOL_OPTIONS,
            "wait": {"type": "bool", "default": True},
            "retry_failed": {"type": "bool", "default": False},
            "polling": {"type": "bool", "default": False},
        },
    )


if __name__ == "__main__":
    main()
