"""Have a MAT-file's variables listed."""

from __future__ import annotations

from ..plugin_utils.roost_action import RoostAction


class ActionModule(RoostAction):
    pass
