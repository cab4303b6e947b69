#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: runtime_info
short_description: Describe an installed MATLAB Runtime
version_added: 0.1.0
description:
  - Reads a tree of MATLAB Runtime or full MATLAB, and starts nothing in it.
  - A folder that is no such tree is not a failure. RV(missing) then says what it lacks.
author: Contributors to Roost (!UNKNOWN)
attributes:
  check_mode:
    description: Never changes anything.
    support: full
options:
  root:
    description: The folder that holds C(runtime/glnxa64).
    type: path
    required: true
"""

EXAMPLES = r"""
- name: Insist on a whole tree
  roost.matlab.runtime_info:
    root: /shared/MATLAB_Runtime/R2025b
  register: tree
  failed_when: tree['missing'] | length > 0
"""

RETURN = r"""
release:
  description: The release, or null if the folder is no tree.
  returned: success
  type: str
  sample: R2025b
update:
  description: The update's number, 0 for none, or null where the tree does not say. Read it as C(result['update']).
  returned: success
  type: int
version:
  description: The version, as exactly as the tree gives it, or null.
  returned: success
  type: str
  sample: 25.2.0.2998904
missing:
  description: The files and folders that it lacks to run compiled apps.
  returned: success
  type: list
  elements: str
nearby:
  description: If the folder is no tree, those just above or below it that are.
  returned: success
  type: list
  elements: str
msg:
  description: The finding, in a sentence.
  returned: always
  type: str
"""

from pathlib import Path
from typing import Any

from ..module_utils.ansible_io import run_reader
from ..module_utils.apps import installations


def describe(root: Path) -> dict[str, Any]:
    tree = installations.inspect(root)
    return {
        "release": tree.release,
        "update": tree.update,
        "version": tree.version,
        "missing": list(tree.missing),
        "nearby": [] if tree.release else list(map(str, installations.nearby_roots(root))),
        "msg": installations.complaint(tree, tree.missing) if tree.missing else f"{root} holds {tree.title}.",
    }


def main() -> None:
    run_reader(describe, "root")


if __name__ == "__main__":
    main()
