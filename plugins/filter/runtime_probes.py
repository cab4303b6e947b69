# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The filter `runtime_probes`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.spec.runtimes import parse_runtimes

DOCUMENTATION = r"""
name: runtime_probes
short_description: What a worker's probe has to check
version_added: 0.1.0
description: Leaves out an Octave with neither root nor prefix, which has no fixed place.
author: Contributors to Roost (!UNKNOWN)
options:
  _input:
    description: The runtimes by name, as in C(roost_runtimes).
    type: dict
    required: true
"""

EXAMPLES = r"""
probes: "{{ roost_runtimes | roost.matlab.runtime_probes }}"
"""

RETURN = r"""
_value:
  description: Each runtime's engine and folder, by the key under which workers advertise it.
  type: dict
"""


def runtime_probes(runtimes: Any) -> dict[str, dict[str, str]]:
    placed = (runtime for runtime in parse_runtimes(runtimes).values() if runtime.folder)
    return {runtime.key: {"engine": runtime.engine, "folder": str(runtime.folder)} for runtime in placed}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"runtime_probes": runtime_probes}
