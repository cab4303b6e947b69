#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: all_stages
short_description: Take a provisioned submit host through all stages at once
version_added: 0.1.0
description:
  - The playbook C(site) calls this. It does what the roles C(app), C(qualify) and C(campaign) do, from the same
    variables, and asks the host once if there is nothing to do.
  - It leaves that to the roles if the host has to be provisioned, or an app is compiled for MATLAB Runtime.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment: [roost.matlab.common, roost.matlab.common.library]
options:
  stages:
    description: Each stage's module and its arguments. The action plugin sets this.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Build, qualify and run
  roost.matlab.all_stages:
"""

RETURN = r"""
done:
  description: The stages that need no role now, of V(provision), V(build), V(qualify) and V(run).
  returned: success
  type: list
  elements: str
failure:
  description: Why a stage failed. The task itself does not fail, since Ansible would then drop its stats.
  returned: if a stage failed
  type: str
"""

from ..module_utils.ansible_io import run_installed


def main() -> None:
    run_installed("all_stages")


if __name__ == "__main__":
    main()
