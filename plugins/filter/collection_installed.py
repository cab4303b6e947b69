# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The filter `collection_installed`."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

DOCUMENTATION = r"""
name: collection_installed
short_description: Whether Ansible can find a collection
version_added: 0.1.0
description: Lets a role that needs an optional collection say how to install it.
author: Contributors to Roost (!UNKNOWN)
options:
  _input:
    description: The collection's namespace and name.
    type: str
    required: true
"""

EXAMPLES = r"""
has_awx: "{{ 'awx.awx' | roost.matlab.collection_installed }}"
"""

RETURN = r"""
_value:
  description: Whether the controller has it.
  type: bool
"""


def collection_installed(name: str) -> bool:
    try:
        importlib.import_module(f"ansible_collections.{name}")
    except ImportError:
        return False
    return True


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"collection_installed": collection_installed}
