#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: mat_verify
short_description: Check the contents of a MAT-file
version_added: 0.1.0
description:
  - Applies a campaign's C(verify) rules to a MAT-file (v4, v6, v7 or v7.3) made anywhere.
  - It fails if the file breaks one.
  - It never changes anything.
author: Contributors to Roost (!UNKNOWN)
requirements: [scipy and mat-io on the host or in Roost's environment there]
extends_documentation_fragment: [roost.matlab.common, roost.matlab.common.library]
options:
  path:
    description:
      - The MAT-file, on the host. With no rules, it must load and hold a variable.
      - With O(check) alone, it may be any file or folder.
    type: path
    required: true
  variables:
    description:
      - For each variable that must be there, or path such as C(stats.p), its rules.
      - They are C(class), C(shape), C(finite), C(min), C(max) and C(equals).
    type: dict
  reference:
    description:
      - A MAT-file on the host, whose variables must match.
      - Or a Python file there, whose C(expected(params)) returns them.
    type: path
  check:
    description:
      - A Python file on the host, whose C(check(params, variables, folder)) raises when something is wrong.
      - C(folder) is the one that holds O(path).
    type: path
  collect:
    description: Variables or paths whose scalar values are returned.
    type: list
    elements: str
  params:
    description: The values of the rules' placeholders, which the reference and the check get too.
    type: dict
    default: {}
  rtol:
    description: The relative tolerance of C(equals) and the reference. Comparisons are exact by default.
    type: float
  atol:
    description: Their absolute tolerance.
    type: float
  max_size:
    description: The most that a file's variables may take once loaded, such as V(500MB). The default is V(4GB).
    type: str
  timeout:
    description: The longest that the work may take, such as V(90s). The default is V(5m).
    type: str
"""

EXAMPLES = r"""
- name: Check a result
  roost.matlab.mat_verify:
    path: /data/result.mat
    variables:
      n: {equals: 64}
      overlap: {class: double, shape: [64, 64], finite: true}
      stats.p: {min: 0, max: 1}
    collect: [stats.p]
"""

RETURN = r"""
checked:
  description: Each variable that was checked, with its number of entries and the rules that it passed.
  returned: success
  type: list
  elements: dict
  sample: [{variable: overlap, entries: 4096, rules: [class, shape, finite]}]
collected:
  description: The value of each name in O(collect), or null if it is missing or no scalar.
  returned: success
  type: dict
  sample: {stats.p: 0.03}
cause:
  description: C(wrong_result), C(missing_output), C(unreadable_output), C(too_large) or C(broken_check).
  returned: when the file is rejected
  type: str
"""

from ..module_utils.ansible_io import run_installed


def main() -> None:
    run_installed("mat_verify")


if __name__ == "__main__":
    main()
