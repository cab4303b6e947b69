#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: runtime_mount
short_description: Mount the shares that hold runtimes, now and at every boot
version_added: 0.1.0
description:
  - Mounts each share, checks that its server answers, and records it in C(/etc/fstab). A dead server never hangs it.
  - A share that is stale, or mounted with other settings, is mounted anew. Running jobs keep their open files.
  - It refuses to hide files under a mount, and leaves alone the mounts that it is not given.
author: Contributors to Roost (!UNKNOWN)
attributes:
  check_mode:
    description: Says what it would do, and changes nothing. It still fails if a mounted share does not answer.
    support: full
  diff_mode:
    description: Shows the lines of C(/etc/fstab) for these shares.
    support: full
options:
  mounts:
    description:
      - The shares, as in C(roost_mounts). Each has C(src) and C(path), and may have C(fstype) and C(opts).
      - The default is read-only NFS.
    type: list
    elements: raw
    required: true
  timeout:
    description: The seconds that a server has for each answer.
    type: float
    default: 10
"""

EXAMPLES = r"""
- name: Mount the lab's NAS
  roost.matlab.runtime_mount:
    mounts: [{src: "nas:/vol/mcr", path: /shared}]
"""

RETURN = r"""
actions:
  description: What was changed, a sentence each.
  returned: success
  type: list
  elements: str
"""

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.ansible_io import run_on_system
from ..module_utils.operations.call import acted
from ..module_utils.site.nfs import mounting, tables
from ..module_utils.spec.mounts import parse_mounts

FSTAB = Path("/etc/fstab")


def store(module: AnsibleModule, text: str) -> None:
    """Ansible's own move keeps the file's owner, mode and SELinux label."""
    draft = Path(module.tmpdir, "fstab")
    draft.write_text(text, "utf-8", "surrogateescape")
    module.atomic_move(str(draft), str(FSTAB.resolve()))


def mount_all(module: AnsibleModule) -> dict[str, Any]:
    fstab = FSTAB.read_text("utf-8", "surrogateescape") if FSTAB.exists() else ""
    actions, diff = [], {"before": "", "after": ""}
    for mount in parse_mounts(module.params["mounts"]):
        recorded = tables.fstab_entry(fstab, mount.path)
        actions += mounting.converge(mount, recorded, module.params["timeout"], module.check_mode)
        if (edited := tables.fstab_with(fstab, mount)) != fstab:
            fstab = edited
            actions.append(f"Record {mount.path} in {FSTAB}.")
            diff["before"] += tables.fstab_with("", recorded) if recorded else ""
            diff["after"] += tables.fstab_with("", mount)
            if not module.check_mode:
                store(module, fstab)
    return {**acted(actions), "diff": diff}


def main() -> None:
    run_on_system(
        mount_all,
        {"mounts": {"type": "list", "elements": "raw", "required": True}, "timeout": {"type": "float", "default": 10}},
    )


if __name__ == "__main__":
    main()
