#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: app
short_description: Build a project's apps
version_added: 0.1.0
description:
  - Ships each app's sources to the host, and packs them with Roost's dispatcher into an archive that jobs carry.
  - Builds are named by their contents, so an unchanged app is neither shipped nor built again.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment: [roost.matlab.common, roost.matlab.common.project, roost.matlab.common.shipment]
"""

EXAMPLES = r"""
- name: Build one app
  roost.matlab.app:
    project:
      folder: studies/overlap
      runtimes: {octave: {engine: octave}}
      default_runtime: octave
      apps:
        overlap: {source: src, entry: window_overlap}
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

from ..module_utils.engines.builds import ensure_builds
from ..module_utils.entry import acted, run_module
from ..module_utils.home import Home
from ..module_utils.project_entry import PROJECT_OPTIONS, received


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    wish, workspace = received(module, home, needs_files=not module.check_mode)
    return acted(ensure_builds(wish.project.apps.values(), wish.shipment, workspace, dry_run=module.check_mode))


def main() -> None:
    run_module(converge, PROJECT_OPTIONS)


if __name__ == "__main__":
    main()
