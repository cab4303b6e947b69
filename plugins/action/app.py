"""Ship a project's sources, and have its apps built."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.roost_action import Result, RoostAction


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        return self.call_with_project(self.load(), task_vars)
