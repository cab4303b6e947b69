"""Catching misspelt variables, which Ansible would ignore in silence."""

from __future__ import annotations

from collections.abc import Iterable

from ansible.module_utils.common.yaml import yaml_load

from ..module_utils.errors import RoostError, nearest, suggestion
from .local_project import COLLECTION

_ALMOST_THE_SAME = 0.88
# Playbooks that read no project need these too, or they choose the project and its host.
INVENTORY_ONLY = (
    *("roost_home", "roost_run_as", "roost_personal_pool", "roost_submit_host", "roost_project"),
    "roost_same_project_as",  # in roost.yml it would be copied along with the project
)


def _known_variables() -> list[str]:
    specs = yaml_load((COLLECTION / "roles/roost/meta/argument_specs.yml").read_bytes())
    return list(specs["argument_specs"]["main"]["options"])


def check_project_variables(names: Iterable[str]) -> None:
    """In roost.yml the prefix `roost_` is Roost's. Other names are the user's own helpers."""
    known = _known_variables()
    for name in names:
        if name in INVENTORY_ONLY:
            raise RoostError(f"roost.yml: {name} belongs in the inventory, or on the command line.")
        suspect = name.startswith("roost_") or name in ("apps", "campaigns") or nearest(name, known, _ALMOST_THE_SAME)
        if suspect and name not in known:
            raise RoostError(f"roost.yml: unknown key {name!r}. {suggestion(name, known)}")


def check_play_variables(names: Iterable[str]) -> None:
    """Inventories and playbooks may use the prefix too, so only near misses count."""
    known = _known_variables()
    for name in names:
        if name.startswith("roost_") and name not in known and nearest(name, known, _ALMOST_THE_SAME):
            raise RoostError(f"Unknown variable {name!r}. {suggestion(name, known)}")
