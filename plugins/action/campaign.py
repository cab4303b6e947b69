"""Ship a project, poll it until nothing is left to wait for, and report."""

from __future__ import annotations

import time
from typing import Any

from ..plugin_utils import console
from ..plugin_utils.local_project import LocalProject
from ..plugin_utils.report import write_report
from ..plugin_utils.roost_action import Result, RoostAction

_SHORTEST_PAUSE = 0.5  # seconds
_LONGEST_PAUSE = 30.0
_PROGRESS_EVERY = 30.0
_RETURNED = ("tasks", "verified", "failed", "pending", "submitted", "results_dir")


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        local = self.load()
        result = self._poll(local, task_vars)
        if result.get("failed"):
            return result

        summaries = result["campaigns"]
        for name, summary in summaries.items():
            report = None
            if not self._task.check_mode:
                report = write_report(local.report_dir / name, summary, result["rows"][name])
            self.say("\n".join(["", *console.closing_lines(summary, report)]))

        counts = {name: {key: summary[key] for key in _RETURNED} for name, summary in summaries.items()}
        outcome = {"changed": result["changed"], "campaigns": counts}
        failures = [console.failure_line(summary) for summary in summaries.values() if summary["failed"]]
        if failures and not self._task.check_mode:
            return {**outcome, "failed": True, "msg": "\n".join(failures)}
        return {**outcome, "actions": result["actions"]}

    def _poll(self, local: LocalProject, task_vars: dict[str, Any]) -> Result:
        """Return the module's last result, with the changes and submissions of the earlier ones added in."""
        began = last_said = time.monotonic()
        result = self.call_with_project(local, task_vars)
        for action in result.get("actions", []):
            self.say(console.printable(f"Would {action[0].lower()}{action[1:]}" if self._task.check_mode else action))

        while not result.get("failed") and not result["finished"]:
            if time.monotonic() - last_said > _PROGRESS_EVERY:
                last_said = time.monotonic()
                for name, summary in result["campaigns"].items():
                    self.say(console.progress_line(summary, result["running"][name]))
            time.sleep(min(max((time.monotonic() - began) / 20, _SHORTEST_PAUSE), _LONGEST_PAUSE))

            earlier, result = result, self.call_with_project(local, task_vars, polling=True, retry_failed=False)
            result["changed"] = result.get("changed") or earlier["changed"]
            result["actions"] = earlier["actions"]
            for name, summary in result.get("campaigns", {}).items():
                summary["submitted"] += earlier["campaigns"][name]["submitted"]
                summary["jobs"] += earlier["campaigns"][name]["jobs"]
        return result
