"""The calls of the module `app` that come before and after a build host's work."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .apps import build_cache, toolboxes
from .apps.compile_bundle import pack_bundle
from .apps.compile_plan import plan_compiles
from .apps.compiled import Compiled
from .apps.installations import Installation
from .entry import acted, use_roost_python
from .errors import listing
from .operations.smoke import trial_files
from .store.layout import Home, Workspace
from .store.orders import ProjectSnapshot


def order(module: AnsibleModule, snapshot: ProjectSnapshot, home: Home, workspace: Workspace) -> dict[str, Any]:
    host = module.params["build_host"]
    matlabs = [
        Installation(Path(found["root"]), found["release"], found["update"]) for found in module.params["matlabs"]
    ]
    if matlabs:
        toolboxes.note(json.loads(module.params["toolboxes"]), snapshot.manifest, workspace, dry_run=module.check_mode)
    plan = plan_compiles(snapshot.project, snapshot.manifest, workspace, matlabs, host)
    if plan.unchecked:
        module.warn(f"Found no MATLAB on {host}, so these apps keep the builds they have: {listing(plan.unchecked)}")
    kits = []
    if not module.check_mode:
        if any(target.apps[0].smoke is not None for target in plan.compile):
            use_roost_python(module, home, needs=["scipy"])
        for target in plan.reuse:
            build_cache.make_current(target.build.key, target.made, workspace)
        for target in plan.compile:
            file = pack_bundle(target, trial_files(target, snapshot, home, workspace), snapshot.manifest, workspace)
            made = [target.made.release, target.made.update]
            kits.append({"file": str(file), "title": target.title, "recipe": target.build.key, "made": made})
    actions = [f"Compile {target.title}, on {host}" for target in plan.compile]
    return {**acted([*actions, *(f"Use the earlier build of {target.title}" for target in plan.reuse)]), "kits": kits}


def keep(module: AnsibleModule, workspace: Workspace) -> dict[str, Any]:
    for build in () if module.check_mode else module.params["compiled"]:
        build_cache.keep(
            Path(build["file"]), build["recipe"], Compiled(build["made"][0], build["made"][1], "linux"), workspace
        )
    return acted([f"Keep the build of {build['title']}" for build in module.params["compiled"]])
