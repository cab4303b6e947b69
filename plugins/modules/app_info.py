#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: app_info
short_description: Describe an executable made by MATLAB Compiler
version_added: 0.1.0
description:
  - Reads the archive in the executable. It needs no MATLAB, and does not run the app.
  - The builder's licence number, which the archive holds, is never returned.
author: Contributors to Roost (!UNKNOWN)
attributes:
  check_mode:
    description: Never changes anything.
    support: full
options:
  path:
    description: The executable, for any platform, or a C(.ctf) archive.
    type: path
    required: true
"""

EXAMPLES = r"""
- name: Find out which Runtime an app needs
  roost.matlab.app_info:
    path: /opt/apps/window_overlap
  register: app
"""

RETURN = r"""
release:
  description: The release that built it.
  returned: success
  type: str
  sample: R2025b
update:
  description: The update's number, 0 for none, or null where the build does not say. Read it as C(result['update']).
  returned: success
  type: int
platform:
  description: V(linux), V(windows) or V(macos), or null for a bare archive.
  returned: success
  type: str
entry:
  description: The main function's name, or null if it has none.
  returned: success
  type: str
arguments:
  description: The names of the main function's arguments.
  returned: success
  type: list
  elements: str
"""

from dataclasses import asdict

from ..module_utils.ansible_io import run_reader
from ..module_utils.apps.compiled import read_compiled


def main() -> None:
    run_reader(lambda path: asdict(read_compiled(path)), "path")


if __name__ == "__main__":
    main()
