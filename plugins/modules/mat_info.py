#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: mat_info
short_description: List the variables of a MAT-file
version_added: 0.1.0
description:
  - Gives the format of a MAT-file (v4, v6, v7 or v7.3), and the name, class and shape of each variable.
  - It loads only objects, such as strings and tables, whose shape is in no header. It never changes anything.
author: Contributors to Roost (!UNKNOWN)
requirements: [scipy and mat-io on the host or in Roost's environment there]
extends_documentation_fragment: [roost.matlab.common, roost.matlab.common.library]
options:
  path:
    description: The MAT-file, on the host.
    type: path
    required: true
  max_size:
    description: The most that a file's variables may take once loaded, such as V(500MB). The default is V(4GB).
    type: str
  timeout:
    description: The longest that the work may take, such as V(90s). The default is V(5m).
    type: str
"""

EXAMPLES = r"""
- name: See what a result holds
  roost.matlab.mat_info:
    path: /data/result.mat
  register: result
"""

RETURN = r"""
format:
  description: C(v4), C(v6), C(v7) or C(v7.3). A v7 file that was saved without compression counts as C(v6).
  returned: success
  type: str
variables:
  description: The variables, in order of name.
  returned: success
  type: list
  elements: dict
  sample: [{name: overlap, class: double, shape: [64, 64]}]
cause:
  description: C(unreadable_output) or C(too_large).
  returned: when the file cannot be read
  type: str
"""

from ..module_utils.ansible_io import run_installed


def main() -> None:
    run_installed("mat_info")


if __name__ == "__main__":
    main()
