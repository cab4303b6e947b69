#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: htcondor_credentials
short_description: Store an HTCondor pool's signing key, and this host's token
version_added: 0.1.0
description:
  - Replaces a key that differs, and makes the token again when the key or the manager has changed.
  - It needs root and an installed HTCondor. Running daemons must then be reconfigured.
author: Contributors to Roost (!UNKNOWN)
attributes:
  check_mode:
    description: Says what it would do, and changes nothing.
    support: full
options:
  secret:
    description: The signing key. Whoever has it can join the pool, and act as any of its users.
    type: str
    required: true
  manager:
    description: The pool's C(CONDOR_HOST).
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Join the pool
  roost.matlab.htcondor_credentials:
    secret: "{{ htcondor_secret }}"
    manager: cm.example.org
"""

RETURN = r"""
actions:
  description: What was done or, in check mode, would be done.
  returned: success
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.ansible_io import run_on_system
from ..module_utils.operations.call import acted
from ..module_utils.site.credentials import ensure_credentials


def converge(module: AnsibleModule) -> dict[str, Any]:
    return acted(ensure_credentials(module.params["secret"], module.params["manager"], dry_run=module.check_mode))


def main() -> None:
    run_on_system(
        converge,
        {"secret": {"type": "str", "required": True, "no_log": True}, "manager": {"type": "str", "required": True}},
    )


if __name__ == "__main__":
    main()
