#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: selinux_policy
short_description: Load the SELinux modules that HTCondor and its jobs need
version_added: 0.1.0
description:
  - Loads the module that HTCondor's package ships, and Roost's own, each only if it is missing or differs.
  - If the policy rejects either, it fails with the reason, and the policy stays as it was.
  - It never changes SELinux's mode, and does nothing where SELinux is off.
author: Contributors to Roost (!UNKNOWN)
attributes:
  check_mode:
    description: Says what it would load. Whether the policy accepts a module shows only in a real run.
    support: full
options:
  htcondor_module:
    description: HTCondor's module, which makes its domains permissive. If empty or not there, it is passed over.
    type: str
    default: /usr/share/condor/htcondor.pp
  runtime_paths:
    description: Where the NFS shares with runtimes are mounted. With none, Roost's own module is removed.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Let jobs load the Runtime from the share
  roost.matlab.selinux_policy:
    runtime_paths: [/shared]
"""

RETURN = r"""
mode:
  description: V(enforcing), V(permissive) or V(disabled).
  returned: success
  type: str
actions:
  description: What was changed, a sentence each.
  returned: success
  type: list
  elements: str
notes:
  description: What an administrator should know, such as which domains are permissive.
  returned: success
  type: list
  elements: str
"""

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.ansible_io import run_on_system
from ..module_utils.operations.call import acted
from ..module_utils.site.selinux import rules, store
from ..module_utils.site.selinux.plan import plan
from ..module_utils.spec.mounts import folder


def load(module: AnsibleModule) -> dict[str, Any]:
    if (mode := store.mode()) == "disabled":
        return {**acted([]), "mode": mode, "notes": []}
    resolved = []
    if (package := Path(module.params["htcondor_module"])).is_file():
        resolved.append(store.from_package("htcondor", package))
    if paths := [folder(path, "selinux_runtime_paths") for path in module.params["runtime_paths"]]:
        resolved.append(store.PolicyModule(rules.NAME, rules.module_text(rules.types_above(paths))))
    steps = plan(resolved, store.installed())
    if steps.actions and not module.check_mode:
        store.commit(steps.load, steps.remove)
    return {**acted(steps.actions), "mode": mode, "notes": steps.notes}


def main() -> None:
    run_on_system(
        load,
        {
            "htcondor_module": {"type": "str", "default": "/usr/share/condor/htcondor.pp"},
            "runtime_paths": {"type": "list", "elements": "str", "required": True},
        },
    )


if __name__ == "__main__":
    main()
