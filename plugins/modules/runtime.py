#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: runtime
short_description: Make sure that the runtimes are there
version_added: 0.1.0
description:
  - A runtime with a C(root) is inspected, and never changed.
  - An Octave runtime without one is taken from PATH, or else installed from conda-forge into O(home).
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment: [roost.matlab.common, roost.matlab.common.conda]
options:
  runtimes:
    description: The runtimes by name, as in C(roost_runtimes).
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Have an Octave
  roost.matlab.runtime:
    runtimes:
      octave: {engine: octave}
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

from ..module_utils.entry import CONDA_OPTIONS, acted, run_module
from ..module_utils.home import Home
from ..module_utils.provision.runtimes import ensure_runtimes
from ..module_utils.spec.runtimes import parse_runtimes


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    runtimes = parse_runtimes(module.params["runtimes"]).values()
    return acted(ensure_runtimes(runtimes, home, module.params["conda_channel"], dry_run=module.check_mode))


def main() -> None:
    run_module(converge, {**CONDA_OPTIONS, "runtimes": {"type": "dict", "required": True}})


if __name__ == "__main__":
    main()
