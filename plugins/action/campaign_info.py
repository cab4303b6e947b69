"""Say where a project stands."""

from __future__ import annotations

import json
from typing import Any

from ..plugin_utils.reporting import figures, report_campaigns
from ..plugin_utils.roost_action import Result, RoostAction


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        local = self.load_campaigns()
        result = self.call_with_project(local, task_vars)
        if result.get("failed"):
            return result
        outcome = json.loads(result["outcome"])
        text = report_campaigns(outcome, None if self._task.check_mode else local.report_dir, of_a_run=False)
        self.say("\n".join([text, "", *result["remarks"]]))
        campaigns = figures(outcome)
        for name, summary in outcome["campaigns"].items():
            campaigns[name]["scheduler_ids"] = summary["scheduler_ids"]
        return {"changed": False, "campaigns": campaigns}
