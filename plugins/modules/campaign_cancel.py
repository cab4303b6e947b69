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
  - roost.matlab.common.library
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

from ..module_utils.ansible_io import run_installed


def main() -> None:
    run_installed("campaign_cancel")


if __name__ == "__main__":
    main()
