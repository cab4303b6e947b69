"""Ship a project's sources, and have its apps built."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.project_action import ProjectAction, Result


class ActionModule(ProjectAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        return self.call_module(self.load(), task_vars)
