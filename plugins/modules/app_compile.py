#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: app_compile
short_description: Compile apps with MATLAB Compiler
version_added: 0.1.0
description:
  - Runs C(mcc) through C(matlab -batch) on each kit that M(roost.matlab.app) has packed, and tries the build once if
    the app has C(smoke). The builds come back to the controller, and nothing stays on the host.
  - It always compiles. M(roost.matlab.app) packs kits only for the builds that it lacks.
author: Contributors to Roost (!UNKNOWN)
attributes:
  check_mode:
    description: Starts no MATLAB.
    support: full
options:
  kits:
    description: The kits, as M(roost.matlab.app) returned them.
    type: list
    elements: dict
    required: true
  license_wait:
    description: How long to wait for a licence, for each kit.
    type: raw
    default: 1h
"""

EXAMPLES = r"""
- name: Compile what is lacking
  roost.matlab.app_compile:
    kits: "{{ planned['kits'] }}"
  delegate_to: builder
"""

RETURN = r"""
compiled:
  description: The builds, each with a file on the controller. After a failure, those that were made before it.
  returned: always
  type: list
  elements: dict
"""

import tempfile
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.apps.compile_bundle import TRIAL, unpack_bundle
from ..module_utils.apps.compiler import NoLicenceError, compile_unpacked
from ..module_utils.errors import RoostError
from ..module_utils.operations.smoke import run_trial


def build(kit: dict[str, Any]) -> dict[str, Any]:
    """The archive is left in a folder of its own, which the action plugin removes."""
    with tempfile.TemporaryDirectory(prefix="roost-compile-") as scratch:
        folder = Path(scratch).resolve()
        instructions = unpack_bundle(Path(kit["file"]), folder)
        archive = folder / instructions.archive
        findings = [f"{instructions.where}: {line}" for line in compile_unpacked(folder, instructions, archive)]
        if (folder / TRIAL).exists():
            try:
                run_trial(folder / TRIAL, archive, instructions.where)
            except RoostError as error:
                raise RoostError("\n".join([str(error), *findings])) from error
        kept = archive.rename(Path(tempfile.mkdtemp(prefix="roost-compiled-"), archive.name))
    return {**kit, "file": str(kept), "size": kept.stat().st_size, "findings": findings}


def main() -> None:
    options = {
        "kits": {"type": "list", "elements": "dict", "required": True},
        "license_wait": {"type": "raw", "default": "1h"},
    }
    module = AnsibleModule(options, supports_check_mode=True)
    kits = module.params["kits"]
    try:
        module.exit_json(changed=bool(kits), compiled=[] if module.check_mode else [build(kit) for kit in kits])
    except NoLicenceError as error:
        module.exit_json(refused=str(error).rstrip("."))
    except RoostError as error:
        module.fail_json(msg=str(error))
    except OSError as error:
        module.fail_json(msg=f"{error}. Compiling needs space in {tempfile.gettempdir()}. TMPDIR names another folder.")


if __name__ == "__main__":
    main()
