#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_profile
short_description: Make a site's MATLAB Parallel Server profiles
version_added: 0.1.0
description:
  - Fills a folder with a discovery file, C(configCluster), MathWorks' plugin scripts and a bundle for desktops.
  - The scripts get a hook through which C(GPUsPerNode), C(GPUCard), C(ProcsPerNode) and C(QoS) take effect.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
  - roost.matlab.common.scheduler
  - roost.matlab.common.personal_pool
options:
  dir:
    description: The folder to fill. For a whole site it must be one that every user can read.
    type: path
    default: ~/roost-profiles
  name:
    description: What MATLAB shows. A profile that C(configCluster) makes also has the release in its name.
    type: str
    default: Cluster
  workers:
    description: The most workers of one job, within the licence.
    type: int
    default: 32
  matlab_root:
    description: MATLAB's root on the workers. C({release}) stands for the user's, such as R2025b.
    type: str
    required: true
  job_storage:
    description: A folder that the workers share with the submit host. C({user}) stands for the user's name.
    type: str
    default: "/home/{user}/matlab-jobs"
  login_host:
    description: The name by which desktops reach this host over ssh.
    type: str
    required: true
  properties:
    description: C(AdditionalProperties) by MATLAB's names, over those that follow from the default resources.
    type: dict
    default: {}
  plugin:
    description: A copy of MathWorks' plugin folder on the host, or a mirror of its archive. The default is GitHub.
    type: str
    default: ""
  hpc_pack:
    description: A Windows HPC Pack cluster, with C(head_node), C(job_storage), C(matlab_root) and perhaps C(name).
    type: dict
    default: {}
  validate:
    description: Run a trial job through the profile when it has changed, if MATLAB's root is on this host.
    type: bool
    default: true
  resources:
    description: What a worker asks for, as in C(roost_default_resources). Its C(cpus) are the worker's threads.
    type: raw
  code:
    description: Roost's MATLAB files. The action plugin sets this.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Make the profiles of a Slurm cluster
  roost.matlab.cluster_profile:
    scheduler: slurm
    dir: /shared/matlab-profiles
    matlab_root: /shared/MATLAB/{release}
    login_host: login.example.org
"""

RETURN = r"""
actions:
  description: What was done or, in check mode, would be done.
  returned: success
  type: list
  elements: str
validated:
  description: Whether a trial job has gone through the profile as it is now.
  returned: success
  type: bool
"""

from functools import partial
from pathlib import Path

from ..module_utils.ansible_io import POOL, SCHEDULER, run_packed
from ..module_utils.operations.call import Call, Result, acted, answer
from ..module_utils.schedulers.parallel_server import PLUGINS
from ..module_utils.site.profiles import plugin
from ..module_utils.site.profiles.folder import (
    PLUGIN_ARCHIVE,
    contents,
    ensure_validated,
    ensure_written,
    installed_matlab,
)
from ..module_utils.site.profiles.settings import parse_site
from ..module_utils.spec.runtimes import address


def converge(call: Call) -> Result:
    given, dry_run = call.options, call.dry_run
    site, folder, pin = parse_site(given), Path(given["dir"]).absolute(), PLUGINS[given["scheduler"]]
    source = address(given["plugin"] or pin.archive, "cluster_profile_plugin")
    if source.startswith("/"):
        scripts = plugin.local_copy(Path(source))
    elif fetched := plugin.pinned(pin, source, folder / PLUGIN_ARCHIVE, dry_run=dry_run):
        scripts = fetched
    else:
        return {**acted([f"Download MathWorks' plugin scripts, and write {folder}"]), "validated": False}

    files = contents(site, folder, scripts, given["code"])
    actions = ensure_written(folder, files, dry_run=dry_run)
    call.choose_pool()
    if not (matlab := given["validate"] and installed_matlab(given["matlab_root"])):
        return {**acted(actions), "validated": False}
    trial = ensure_validated(folder, files, matlab, dry_run=dry_run)
    return {**acted([*actions, *trial]), "validated": not (dry_run and trial)}


def main() -> None:
    run_packed(
        partial(answer, converge),
        {
            **SCHEDULER,
            **POOL,
            "dir": {"type": "path", "default": "~/roost-profiles"},
            "name": {"type": "str", "default": "Cluster"},
            "workers": {"type": "int", "default": 32},
            "matlab_root": {"type": "str", "required": True},
            "job_storage": {"type": "str", "default": "/home/{user}/matlab-jobs"},
            "login_host": {"type": "str", "required": True},
            "properties": {"type": "dict", "default": {}},
            "plugin": {"type": "str", "default": ""},
            "hpc_pack": {"type": "dict", "default": {}},
            "validate": {"type": "bool", "default": True},
            "resources": {"type": "raw"},
            "code": {"type": "dict", "required": True},
        },
    )


if __name__ == "__main__":
    main()
