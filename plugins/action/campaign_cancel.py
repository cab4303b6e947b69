"""Have a project's work stopped, whatever state its settings and files are in."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.roost_action import Result, RoostAction


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        return self.call_by_name(task_vars)
