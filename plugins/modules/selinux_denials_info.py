#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: selinux_denials_info
short_description: Explain what SELinux has denied to HTCondor and its jobs
version_added: 0.1.0
description:
  - Reads the audit log, or else the journal, which takes root.
  - Denials from before the policy was last loaded are left out, since that may have mended them.
author: Contributors to Roost (!UNKNOWN)
attributes:
  check_mode:
    description: Never changes anything.
    support: full
options:
  hours:
    description: How far to look back.
    type: float
    default: 24
"""

EXAMPLES = r"""
- name: Insist that nothing was denied in the last hour
  roost.matlab.selinux_denials_info:
    hours: 1
  register: audit
  failed_when: audit['denials'] | length > 0
"""

RETURN = r"""
denials:
  description:
    - What was blocked, the most frequent first. It is empty where SELinux is off.
    - Each has the sentences C(what) and C(remedy), and C(domain), C(target), C(class), C(permissions) and C(count).
  returned: success
  type: list
  elements: dict
only_logged:
  description: How many more were logged and not blocked, because the domain or the host is permissive.
  returned: success
  type: int
"""

import time
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.ansible_io import run_on_system
from ..module_utils.site.selinux import denials, store


def read(module: AnsibleModule) -> dict[str, Any]:
    since = max(0, time.time() - module.params["hours"] * 3600)
    found = [] if store.mode() == "disabled" else denials.parse(denials.records(since), since)
    blocked = [denial for denial in found if denial.blocked]
    return {"changed": False, "denials": denials.explain(blocked), "only_logged": len(found) - len(blocked)}


def main() -> None:
    run_on_system(read, {"hours": {"type": "float", "default": 24}})


if __name__ == "__main__":
    main()
