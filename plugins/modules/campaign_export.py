#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: campaign_export
short_description: Write a project as a plain DAGMan workflow
version_added: 0.1.0
description:
  - Writes a folder on the host that C(condor_submit_dag) runs with no Roost and no Ansible, with a node for each task.
  - A node fails on an error or a missing output. C(verify) rules are not applied there.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
  - roost.matlab.common.project
  - roost.matlab.common.shipment
  - roost.matlab.common.pick
options:
  folder:
    description: The folder on the host. The default is C(export) in the project's folder in O(home).
    type: path
"""

EXAMPLES = r"""
- name: Export a project
  roost.matlab.campaign_export:
    project:
      folder: studies/overlap
      runtimes: "{{ roost_runtimes }}"
      default_runtime: octave
      apps: "{{ roost_apps }}"
      campaigns: "{{ roost_campaigns }}"
    folder: ~/overlap-dag
"""

RETURN = r"""
actions:
  description: What was done or, in check mode, would be done.
  returned: success
  type: list
  elements: str
folder:
  description: Where the workflow is.
  returned: success
  type: str
"""

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import PICK_OPTIONS, PROJECT_OPTIONS, acted, run_module, use_roost_python
from ..module_utils.operations.export import export
from ..module_utils.operations.export_folder import exporting_into
from ..module_utils.project_entry import Arrival
from ..module_utils.spec import fields
from ..module_utils.store.layout import Home


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    given = module.params
    use_roost_python(module, home, needs=["scipy"])
    arrival = Arrival(module, home, dry_run=module.check_mode)
    campaigns, workspace = arrival.resolved(), arrival.workspace
    typed = given["folder"] and fields.host_folder(given["folder"], "roost_export_dir")
    folder = Path(typed) if typed else workspace.export
    with exporting_into(folder, workspace, dry_run=module.check_mode):
        actions = export(campaigns, given["labels"], folder, dry_run=module.check_mode)
    return {**acted(actions), "folder": str(folder)}


def main() -> None:
    run_module(converge, {**PROJECT_OPTIONS, **PICK_OPTIONS, "folder": {"type": "path"}})


if __name__ == "__main__":
    main()
