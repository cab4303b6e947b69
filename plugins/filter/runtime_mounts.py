# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The filter `runtime_mounts`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.spec.runtimes import parse_runtimes
from ..plugin_utils.shares import of_prefixes

DOCUMENTATION = r"""
name: runtime_mounts
short_description: The NFS mounts that bring the runtimes from a server
version_added: 0.1.0
description: One for each prefix, at the same path as on the server. A prefix inside another comes with it.
author: Contributors to Roost (!UNKNOWN)
positional: server
options:
  _input:
    description: The runtimes by name, as in C(roost_runtimes).
    type: dict
    required: true
  server:
    description: The server's name or address.
    type: str
    required: true
"""

EXAMPLES = r"""
roost_mounts: "{{ roost_runtimes | roost.matlab.runtime_mounts('store.example.edu') }}"
"""

RETURN = r"""
_value:
  description: Entries for C(roost_mounts).
  type: list
  elements: dict
"""


def mounts_for(runtimes: Any, server: str) -> list[dict[str, str]]:
    return of_prefixes(parse_runtimes(runtimes).values(), server)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"runtime_mounts": mounts_for}
