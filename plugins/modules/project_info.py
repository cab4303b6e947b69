#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: project_info
short_description: Validate a project, and count its tasks
version_added: 0.1.0
description:
  - Checks a project's keys, values, files and entry functions, and names the first mistake.
  - It runs on the controller alone, so files with absolute paths are not looked for until they are used.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment: [roost.matlab.common.project]
attributes:
  check_mode:
    description: Never changes anything.
    support: full
"""

EXAMPLES = r"""
- name: Validate one app
  roost.matlab.project_info:
    project:
      folder: studies/overlap
      runtimes: {octave: {engine: octave}}
      default_runtime: octave
      apps:
        overlap: {source: src, entry: window_overlap}
"""

RETURN = r"""
tasks:
  description: The number of tasks in each campaign.
  returned: success
  type: dict
  sample: {overlap: 2}
"""
