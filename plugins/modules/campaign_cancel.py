#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: campaign_cancel
short_description: Stop a project's jobs
version_added: 0.1.0
description:
  - Removes this project's jobs, and no others, from the queue. Their tasks wait for the next run, and are charged no
    attempt. Verified results stay.
  - It works while the project has a mistake. The name alone will do for O(project).
  - It fails if O(only) or O(labels) is given and blank, unless AWX runs it.
  - O(only) does not take in a campaign's parents here.
  - It publishes C(roost_cancel_summary), as M(ansible.builtin.set_stats) would.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
  - roost.matlab.common.project
  - roost.matlab.common.personal_pool
  - roost.matlab.common.pick
options:
  unreadable:
    description: Why the project's C(roost.yml) could not be read. Its workspace is then found by its folder alone.
    type: str
"""

EXAMPLES = r"""
- name: Stop one campaign
  roost.matlab.campaign_cancel:
    project: {name: overlap}
    only: [merge]
"""

RETURN = r"""
actions:
  description: What was done or, in check mode, would be done.
  returned: success
  type: list
  elements: str
workspace:
  description: The project's folder in O(home).
  returned: success
  type: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import (
    PICK_OPTIONS,
    POOL_OPTIONS,
    PROJECT_OPTIONS,
    Options,
    acted,
    run_module,
    use_roost_python,
)
from ..module_utils.operations.cancel import cancel
from ..module_utils.project_entry import use_scheduler
from ..module_utils.spec import fields
from ..module_utils.store.layout import Home
from ..module_utils.workspace_entry import check_may_remove, found_by_folder


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    given = module.params
    use_roost_python(module, home, needs=[])
    workspace = found_by_folder(module, home) if given["unreadable"] else home.project(given["project"]["name"])
    check_may_remove(module, None, workspace)
    if given["unreadable"] and workspace.scheduler.exists():  # that setting may be in the file too
        given["project"]["scheduler"] = workspace.scheduler.read_text("ascii")
    scheduler = use_scheduler(module, home, workspace)
    only = fields.names(given["only"], "roost_only")
    actions = cancel(only, given["labels"], workspace, scheduler, dry_run=module.check_mode)
    return {**acted(actions), "workspace": str(workspace.root)}


def main() -> None:
    own: Options = {"project": PROJECT_OPTIONS["project"], "unreadable": {"type": "str"}}
    run_module(converge, {**own, **POOL_OPTIONS, **PICK_OPTIONS})


if __name__ == "__main__":
    main()
