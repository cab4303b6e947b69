"""Have a MAT-file checked."""

from __future__ import annotations

from ..plugin_utils.roost_action import RoostAction


class ActionModule(RoostAction):
    pass
