# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The filter `runtime_packages`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.spec.runtimes import parse_runtimes
from ..plugin_utils.runtime_packages import runtime_packages

DOCUMENTATION = r"""
name: runtime_packages
short_description: The system packages that MathWorks' runtimes need
version_added: 0.1.0
description: Lists them for the Debian and RHEL families. Octave needs none.
author: Contributors to Roost (!UNKNOWN)
positional: facts
options:
  _input:
    description: The runtimes by name, as in C(roost_runtimes).
    type: dict
    required: true
  facts:
    description: The host's facts, of which the subset C(distribution) is needed.
    type: dict
    required: true
"""

EXAMPLES = r"""
packages: "{{ roost_runtimes | roost.matlab.runtime_packages(ansible_facts) }}"
"""

RETURN = r"""
_value:
  description: The packages' names.
  type: list
  elements: str
"""


def packages_for(runtimes: Any, facts: Mapping[str, str]) -> list[str]:
    system = (facts["os_family"], facts["distribution_major_version"], facts["distribution_release"])
    return runtime_packages(parse_runtimes(runtimes).values(), *system)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"runtime_packages": packages_for}
