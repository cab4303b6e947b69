#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: mat_verify
short_description: Check the contents of a MAT-file
version_added: 0.1.0
description:
  - Applies a campaign's C(verify) rules to a MAT-file (v4, v6 or v7) made anywhere, and fails if it breaks one.
  - It never changes anything.
author: Contributors to Roost (!UNKNOWN)
requirements: [scipy on the host or in Roost's environment there]
extends_documentation_fragment: [roost.matlab.common]
options:
  path:
    description: The MAT-file, on the host. With no rules, it must load and hold a variable.
    type: path
    required: true
  variables:
    description: For each variable that must be there, its rules C(class), C(shape), C(finite) and C(equals).
    type: dict
  reference:
    description: A Python file on the host, whose C(expected(params)) returns the variables that must match.
    type: path
  params:
    description: The values of the rules' placeholders, which the reference gets too.
    type: dict
    default: {}
  rtol:
    description: The relative tolerance of C(equals) and the reference. Comparisons are exact by default.
    type: float
  atol:
    description: Their absolute tolerance.
    type: float
"""

EXAMPLES = r"""
- name: Check a result
  roost.matlab.mat_verify:
    path: /data/result.mat
    variables:
      n: {equals: 64}
      overlap: {class: double, shape: [64, 64], finite: true}
"""

RETURN = r"""
checked:
  description: Each variable that was checked, with its number of entries and the rules that it passed.
  returned: success
  type: list
  elements: dict
  sample: [{variable: overlap, entries: 4096, rules: [class, shape, finite]}]
cause:
  description: C(wrong_result), C(unreadable_output) or C(broken_check).
  returned: when the file is rejected
  type: str
"""

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import run_module, use_roost_python
from ..module_utils.home import Home
from ..module_utils.results.problems import RejectedError
from ..module_utils.results.verify import verify_file
from ..module_utils.spec.rules import parse_rules


def check(module: AnsibleModule, home: Home) -> dict[str, Any]:
    use_roost_python(module, home, needs=["scipy"])
    given = module.params
    rules = parse_rules({key: given[key] for key in ("variables", "reference", "rtol", "atol")}, "mat_verify")
    rules = rules.filled(given["params"], "mat_verify")
    reference = Path(rules.reference) if rules.reference else None
    try:
        checked = verify_file(Path(given["path"]), rules, given["params"], reference)
    except RejectedError as rejection:
        return {"failed": True, "msg": f"{given['path']}: {rejection}", "cause": rejection.problem.cause}
    return {"changed": False, "checked": checked}


def main() -> None:
    run_module(
        check,
        {
            "path": {"type": "path", "required": True},
            "variables": {"type": "dict"},
            "reference": {"type": "path"},
            "params": {"type": "dict", "default": {}},
            "rtol": {"type": "float"},
            "atol": {"type": "float"},
        },
    )


if __name__ == "__main__":
    main()
