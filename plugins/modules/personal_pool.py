#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: personal_pool
short_description: Run a private HTCondor pool or Slurm on loopback
version_added: 0.1.0
description:
  - Starts real daemons under the current account, which alone may use them. It needs no root, and refuses it.
  - HTCondor is fetched if it is missing. Slurm's programs and munge must be installed.
  - A changed setting restarts the pool. Jobs that were running then start again.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment: [roost.matlab.common, roost.matlab.common.scheduler]
options:
  state:
    description: V(stopped) ends every daemon and job of either scheduler. It keeps the queue and all files.
    type: str
    choices: [started, stopped]
    default: started
  workers:
    description: How many workers to start. They are named C(worker1), C(worker2) and so on.
    type: int
    default: 3
  cpus:
    description: How many CPUs each worker offers, whatever the machine has.
    type: int
    default: 4
  source:
    description:
      - Where HTCondor comes from.
      - V(auto) takes an installed one; else, on Debian, Debian's packages; else the HTCondor project's tarball.
    type: str
    choices: [auto, installed, debian, tarball]
    default: auto
  debian_suite:
    description: The Debian release whose packages are unpacked into O(home).
    type: str
    default: trixie
  tarball_url:
    description: The tarball's address. The default is the HTCondor project's 25.0 build for this system.
    type: str
  tarball_checksum:
    description: The tarball's checksum, as C(sha256:<digest>). It is checked if given.
    type: str
"""

EXAMPLES = r"""
- name: Start a pool of two workers
  roost.matlab.personal_pool:
    workers: 2

- name: Stop it
  roost.matlab.personal_pool:
    state: stopped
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

from ..module_utils.entry import SCHEDULER_OPTIONS, acted, run_module
from ..module_utils.site import personal_slurm, pool
from ..module_utils.site.htcondor_tree import Source
from ..module_utils.spec.fields import count
from ..module_utils.store.layout import Home


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    given, dry_run = module.params, module.check_mode
    if given["state"] == "stopped":
        return acted([done for kind in (pool, personal_slurm) for done in kind.ensure_stopped(home, dry_run=dry_run)])
    source = Source(given["source"], given["debian_suite"], given["tarball_url"], given["tarball_checksum"])
    workers = count(given["workers"], "personal_pool_workers")
    cpus = count(given["cpus"], "personal_pool_cpus")
    if given["scheduler"] == "slurm":
        return acted(personal_slurm.ensure_started(home, workers, cpus, dry_run=dry_run))
    return acted(pool.ensure_started(home, source, workers, cpus, dry_run=dry_run))


def main() -> None:
    run_module(
        converge,
        {
            **SCHEDULER_OPTIONS,
            "state": {"type": "str", "choices": ["started", "stopped"], "default": "started"},
            "workers": {"type": "int", "default": 3},
            "cpus": {"type": "int", "default": 4},
            "source": {"type": "str", "choices": ["auto", "installed", "debian", "tarball"], "default": "auto"},
            "debian_suite": {"type": "str", "default": "trixie"},
            "tarball_url": {"type": "str"},
            "tarball_checksum": {"type": "str"},
        },
    )


if __name__ == "__main__":
    main()
