#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: campaign_info
short_description: Say where a project's campaigns stand
version_added: 0.1.0
description:
  - Prints each campaign's counts, problems and jobs, and writes its reports on the controller.
  - It changes nothing on the host, and does not fail because tasks have failed.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
  - roost.matlab.common.project
  - roost.matlab.common.shipment
  - roost.matlab.common.personal_pool
options:
  only:
    description: The campaigns to list, with their parents. The default is all.
    type: raw
"""

EXAMPLES = r"""
- name: Look at a project
  roost.matlab.campaign_info:
    project:
      folder: studies/overlap
      runtimes: "{{ roost_runtimes }}"
      default_runtime: octave
      apps: "{{ roost_apps }}"
      campaigns: "{{ roost_campaigns }}"
"""

RETURN = r"""
campaigns:
  description: For each campaign, the main figures of its C(summary.json), and the ids of its jobs in the queue.
  returned: success
  type: dict
  sample: {overlap: {tasks: 2, verified: 1, pending: 1, running: 1, scheduler_ids: ["12.1"]}}
"""

import json
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.campaign import outcome
from ..module_utils.campaign.advance import Request, Runner
from ..module_utils.campaign.course import Mode
from ..module_utils.entry import POOL_OPTIONS, run_module, use_roost_python
from ..module_utils.home import Home
from ..module_utils.project_entry import LOCK_SECONDS, PROJECT_OPTIONS, use_scheduler, wanted_campaigns


def look(module: AnsibleModule, home: Home) -> dict[str, Any]:
    use_roost_python(module, home, needs=[])
    campaigns, workspace = wanted_campaigns(module, home, dry_run=True)
    scheduler = use_scheduler(module, home, workspace)
    runner = Runner(home, workspace, scheduler, patience=LOCK_SECONDS)
    progress = runner.advance(Request(campaigns, Mode(dry_run=True, thorough=True)))
    described = outcome.describe(progress, scheduler, progress.began_with, in_full=True)
    return {"changed": False, "outcome": json.dumps(described), "remarks": outcome.remarks(progress)}


def main() -> None:
    run_module(look, {**PROJECT_OPTIONS, **POOL_OPTIONS, "only": {"type": "raw"}})


if __name__ == "__main__":
    main()
