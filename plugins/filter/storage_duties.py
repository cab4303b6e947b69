# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The filter `storage_duties`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ..module_utils.spec.mounts import parse_mounts
from ..plugin_utils.shares import for_installer, served_by

DOCUMENTATION = r"""
name: storage_duties
short_description: What the host that installs the runtimes exports and mounts
version_added: 0.1.0
description: It exports the shares that name it as their server, and mounts those of a NAS with write access.
author: Contributors to Roost (!UNKNOWN)
positional: names
options:
  _input:
    description: The shares, as in C(roost_mounts).
    type: list
    elements: dict
    required: true
  names:
    description: The host's names and addresses.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
folders: "{{ (roost_mounts | roost.matlab.storage_duties([inventory_hostname]))['exports'] }}"
"""

RETURN = r"""
_value:
  description: The folders in C(exports), and entries like those of C(roost_mounts) in C(mounts).
  type: dict
"""


def duties(raw: Any, names: list[str]) -> dict[str, list[Any]]:
    mounts = parse_mounts(raw)
    return {"exports": served_by(mounts, names), "mounts": [asdict(mount) for mount in for_installer(mounts, names)]}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"storage_duties": duties}
