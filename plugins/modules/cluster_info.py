#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_info
short_description: Say what a cluster offers
version_added: 0.1.0
description:
  - Prints the values that a campaign's C(resources) may take, the limits, and how much is free now.
  - It changes nothing, and needs no root. On HTCondor it needs what M(roost.matlab.python_env) makes.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
  - roost.matlab.common.library
  - roost.matlab.common.scheduler
  - roost.matlab.common.personal_pool
options:
  runtimes:
    description: The runtimes to report on, as in C(roost_runtimes).
    type: raw
"""

EXAMPLES = r"""
- name: Look at the campus cluster
  roost.matlab.cluster_info:
    scheduler: slurm
    runtimes: "{{ roost_runtimes }}"
"""

RETURN = r"""
capacity:
  description: The workers' names and totals, and the most that one of them has.
  returned: success
  type: dict
  sample:
    {workers: [n1], cpus: 12, free_cpus: 4, most_cpus: 12, memory_mb: 48000, free_memory_mb: 16000,
     most_memory_mb: 48000, gpus: 2, gpu_types: [a100]}
partitions:
  description: Each has C(name), C(default), C(max_seconds), C(features) and the keys of RV(capacity). Slurm only.
  returned: success
  type: list
  elements: dict
features:
  description: What C(constraint) may name. Slurm only.
  returned: success
  type: list
  elements: str
gpu_types:
  description: What C(gpu_type) may name.
  returned: success
  type: list
  elements: str
accounts:
  description: The user's accounts, where Slurm enforces them.
  returned: success
  type: list
  elements: str
qos:
  description: The user's qualities of service, where Slurm enforces accounts.
  returned: success
  type: list
  elements: str
limits:
  description: The most jobs that Roost puts into one submit, and into the queue.
  returned: success
  type: dict
  sample: {jobs_in_a_submit: 1001, jobs_in_the_queue: 5000}
runtimes:
  description: For each runtime, the workers whose probe offers or lacks it, and those with each verdict of C(qualify).
  returned: success
  type: dict
  sample: {R2025b: {offered: [w1], lacking: [w2], passed: [w1]}}
"""

from ..module_utils.ansible_io import run_installed


def main() -> None:
    run_installed("cluster_info")


if __name__ == "__main__":
    main()
