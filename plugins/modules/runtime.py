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
  - A MATLAB Runtime without one is installed beside its final path in its C(prefix), inspected, and then renamed.
  - Octave comes from conda-forge into its C(prefix). Without one it is taken from PATH, or else installed in O(home).
  - Credentials in an address are never logged.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment: [roost.matlab.common, roost.matlab.common.conda]
options:
  runtimes:
    description: The runtimes by name, as in C(roost_runtimes).
    type: dict
    required: true
  scope:
    description: V(shared) takes only the runtimes that are installed under a prefix, and V(own) only the others.
    type: str
    choices: [all, shared, own]
    default: all
  accept_license:
    description: Accept MathWorks' terms for MATLAB Runtime. Without this, none is installed.
    type: bool
    default: false
  mirror:
    description: An address or folder that stands for MathWorks' download address, with the same paths below it.
    type: str
  replace_update:
    description: Replace a working tree of another update, although jobs may be using it.
    type: bool
    default: false
  free_space:
    description: What must be free in the prefix before a MATLAB Runtime is installed.
    type: str
    default: 20GB
"""

EXAMPLES = r"""
- name: Have a MATLAB Runtime and an Octave
  roost.matlab.runtime:
    accept_license: true
    runtimes:
      R2025b: {update: 2, prefix: /shared/MATLAB_Runtime}
      octave: {engine: octave, prefix: /shared}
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

from ..module_utils.entry import CONDA_OPTIONS, Options, acted, run_module
from ..module_utils.site.matlab_runtime import Policy
from ..module_utils.site.runtimes import access_warnings, ensure_runtimes
from ..module_utils.spec.fields import megabytes
from ..module_utils.spec.runtimes import address, in_scope, parse_runtimes
from ..module_utils.store.layout import Home

OPTIONS: Options = {
    "runtimes": {"type": "dict", "required": True},
    "scope": {"type": "str", "choices": ["all", "shared", "own"], "default": "all"},
    "accept_license": {"type": "bool", "default": False},
    "mirror": {"type": "str"},
    "replace_update": {"type": "bool", "default": False},
    "free_space": {"type": "str", "default": "20GB"},
}


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    given = module.params
    runtimes = in_scope(parse_runtimes(given["runtimes"]).values(), given["scope"])
    policy = Policy(
        accept_license=given["accept_license"],
        replace_update=given["replace_update"],
        free_megabytes=megabytes(given["free_space"], "runtime_free_space"),
        mirror=address(given["mirror"], "roost_runtime_mirror") if given["mirror"] else "",
    )
    for warning in access_warnings(runtimes):
        module.warn(warning)
    return acted(ensure_runtimes(runtimes, home, given["conda_channel"], policy, dry_run=module.check_mode))


def main() -> None:
    run_module(converge, {**CONDA_OPTIONS, **OPTIONS})


if __name__ == "__main__":
    main()
