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
  - An app for MATLAB Runtime takes three calls, which the role C(roost.matlab.app) makes. The first says that a
    compiler is needed. The second has O(matlabs), and returns the kits for M(roost.matlab.app_compile). The third has
    O(compiled).
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment: [roost.matlab.common, roost.matlab.common.project, roost.matlab.common.shipment]
options:
  matlabs:
    description: What M(roost.matlab.compiler_info) found on the build host.
    type: list
    elements: dict
  build_host:
    description: The name of that host, for messages.
    type: str
    default: the build host
  compiled:
    description: The builds that M(roost.matlab.app_compile) returned, which are to be kept.
    type: list
    elements: dict
    default: []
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
needs_compiler:
  description: Whether any app is compiled by Roost.
  returned: without O(matlabs) and O(compiled)
  type: bool
likely_matlabs:
  description: The roots of the runtimes that are full MATLAB.
  returned: without O(matlabs) and O(compiled)
  type: list
  elements: str
kits:
  description: The builds that are lacking, each with a file on the controller. Empty in check mode.
  returned: with O(matlabs)
  type: list
  elements: dict
"""

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.campaign.orders import Wish
from ..module_utils.campaign.smoke import trial_files
from ..module_utils.engines import recipes
from ..module_utils.engines.builds import ensure_builds
from ..module_utils.engines.compile_plan import plan_compiles
from ..module_utils.engines.compiled import Compiled
from ..module_utils.engines.kits import kit_of, pack_kit
from ..module_utils.engines.trees import Tree
from ..module_utils.entry import acted, run_module, use_roost_python
from ..module_utils.errors import listing
from ..module_utils.home import Home, Workspace
from ..module_utils.project_entry import PROJECT_OPTIONS, received
from ..module_utils.spec.runtimes import parse_runtimes


def pack(module: AnsibleModule, wish: Wish, workspace: Workspace) -> dict[str, Any]:
    runtimes = parse_runtimes(wish.variables.get("runtimes")).values()
    return {
        **acted(ensure_builds(wish.project, wish.shipment, workspace, dry_run=module.check_mode)),
        "needs_compiler": any(app.is_compiled for app in wish.project.apps.values()),
        "likely_matlabs": [runtime.root for runtime in runtimes if runtime.engine == "matlab"],
    }


def order(module: AnsibleModule, wish: Wish, home: Home, workspace: Workspace) -> dict[str, Any]:
    host = module.params["build_host"]
    matlabs = [Tree(Path(found["root"]), found["release"], found["update"]) for found in module.params["matlabs"]]
    plan = plan_compiles(wish.project, wish.shipment, workspace, matlabs, host)
    if plan.unchecked:
        module.warn(f"Found no MATLAB on {host}, so these apps keep the builds they have: {listing(plan.unchecked)}")
    kits = []
    if not module.check_mode:
        if any(target.apps[0].smoke is not None for target in plan.compile):
            use_roost_python(module, home, needs=["scipy"])
        for target in plan.reuse:
            recipes.make_current(target.build.recipe, target.made, workspace)
        for target in plan.compile:
            file = pack_kit(target, trial_files(target, wish, home, workspace), wish.shipment, workspace)
            made = [target.made.release, target.made.update]
            kits.append({"file": str(file), "title": target.title, "recipe": target.build.recipe, "made": made})
    actions = [f"Compile {target.title}, on {host}" for target in plan.compile]
    return {**acted([*actions, *(f"Use the earlier build of {target.title}" for target in plan.reuse)]), "kits": kits}


def keep(module: AnsibleModule, workspace: Workspace) -> dict[str, Any]:
    for build in () if module.check_mode else module.params["compiled"]:
        recipes.keep(
            Path(build["file"]), build["recipe"], Compiled(build["made"][0], build["made"][1], "linux"), workspace
        )
        kit_of(build["recipe"], workspace).unlink(missing_ok=True)
    return acted([f"Keep the build of {build['title']}" for build in module.params["compiled"]])


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    wish, workspace = received(module, home, needs_files=not module.check_mode)
    if module.params["compiled"]:
        return keep(module, workspace)
    if module.params["matlabs"] is not None:
        return order(module, wish, home, workspace)
    return pack(module, wish, workspace)


def main() -> None:
    run_module(
        converge,
        {
            **PROJECT_OPTIONS,
            "matlabs": {"type": "list", "elements": "dict"},
            "build_host": {"type": "str", "default": "the build host"},
            "compiled": {"type": "list", "elements": "dict", "default": []},
        },
    )


if __name__ == "__main__":
    main()
