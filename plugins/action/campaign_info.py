"""Say where a project stands."""

from __future__ import annotations

import json
from typing import Any

from ..plugin_utils.reporting import ReportingAction
from ..plugin_utils.roost_action import Result


class ActionModule(ReportingAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        local = self.load_campaigns()
        result = self.call_with_project(local, task_vars)
        if result.get("failed"):
            return result
        outcome = json.loads(result["outcome"])
        reported = self.report("status", local, outcome, task_vars)
        self.say("\n".join(["", *result["remarks"]]))
        for name, summary in outcome["campaigns"].items():
            reported["campaigns"][name]["scheduler_ids"] = summary["scheduler_ids"]
        return {"changed": False, **reported}
