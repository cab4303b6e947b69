"""Tell the submit host what the project uses now, and have the rest deleted."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.roost_action import Result, RoostAction


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        local = self.load()
        local.gather(local.project.campaigns.values())
        return self.call_with_project(local, task_vars)
