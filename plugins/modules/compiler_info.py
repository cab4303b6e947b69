#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: compiler_info
short_description: Find the MATLABs that can compile apps
version_added: 0.1.0
description:
  - Reads the files of each MATLAB, and so starts none and takes no licence.
author: Contributors to Roost (!UNKNOWN)
attributes:
  check_mode:
    description: Never changes anything.
    support: full
options:
  roots:
    description: Roots of MATLAB. It is an error if one is older than R2019a, or lacks MATLAB Compiler.
    type: list
    elements: path
    default: []
  likely:
    description: Without O(roots), where to look, besides C(PATH). Those that cannot compile are passed over.
    type: list
    elements: path
    default: []
  toolboxes:
    description: Folders that are compiled into apps, whose files are to be listed.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Look at the MATLAB on PATH
  roost.matlab.compiler_info:
"""

RETURN = r"""
matlabs:
  description: The C(root), C(release) and C(update) of each.
  returned: success
  type: list
  elements: dict
  sample: [{root: /opt/MATLAB/R2025b, release: R2025b, update: 2}]
toolboxes:
  description: What each file of O(toolboxes) holds, as text for M(roost.matlab.app).
  returned: success
  type: str
"""

import json

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.apps import toolboxes
from ..module_utils.apps.compiler import find_matlabs
from ..module_utils.errors import RoostError


def main() -> None:
    paths = {"type": "list", "elements": "path", "default": []}
    options = {"roots": paths, "likely": paths, "toolboxes": {**paths, "elements": "str"}}
    module = AnsibleModule(options, supports_check_mode=True)
    try:
        found = find_matlabs(module.params["roots"], module.params["likely"])
        contents = toolboxes.contents(module.params["toolboxes"])
    except (RoostError, OSError) as error:
        module.fail_json(msg=str(error))
    matlabs = [{"root": str(tree.root), "release": tree.release, "update": tree.update} for tree in found]
    module.exit_json(changed=False, matlabs=matlabs, toolboxes=json.dumps(contents))


if __name__ == "__main__":
    main()
