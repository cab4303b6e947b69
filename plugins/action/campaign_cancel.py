"""Have a project's work stopped, whatever state its settings and files are in."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.local_project import project_name
from ..plugin_utils.roost_action import Result, RoostAction


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        result = self.call_by_name(task_vars)
        if result.get("failed"):
            return result
        summary = {"project": project_name(self._task.args["project"]), "actions": result["actions"]}
        return {**result, **self.publish("cancel", summary)}
