"""Ship a project, poll it until nothing is left to wait for, and report."""

from __future__ import annotations

import json
import math
import os
import time
from typing import Any

from ..module_utils.errors import RoostError, counted, time_text
from ..module_utils.spec import fields
from ..plugin_utils import console
from ..plugin_utils.progress import ProgressDisplay
from ..plugin_utils.reporting import ReportingAction
from ..plugin_utils.roost_action import Result

_SHORTEST_PAUSE = 0.5  # seconds
_LONGEST_PAUSE = 30.0


class ActionModule(ReportingAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        if not self._task.args.get("project", {}).get("campaigns"):
            self.say("There are no campaigns. Set roost_campaigns, or roost_project to a folder whose roost.yml does.")
            return {"changed": False, "campaigns": {}, "actions": []}
        playbook = os.getppid()
        local = self.load_campaigns()
        typed = self._task.args.get("wait_timeout")
        timeout = math.inf if typed in (None, "") else fields.seconds(typed, "roost_wait_timeout")
        first = self.call_with_project(local, task_vars)
        if first.get("failed"):
            return first
        for action in first["actions"] if self._task.check_mode or not first["refusal"] else ():
            self.say(console.printable(f"Would {action[0].lower()}{action[1:]}" if self._task.check_mode else action))

        outcome = json.loads(first["outcome"])
        if first["refusal"]:
            ProgressDisplay(self._display).tell_notices(outcome["campaigns"].values())
            return {"failed": True, "msg": first["refusal"]}
        result = {"changed": first["changed"] or not outcome["finished"], "diff": first["diff"]}
        timed_out = False
        if not outcome["finished"]:
            last, timed_out = self._wait(first, outcome, timeout, playbook, task_vars)
            if last.get("failed"):
                return last
            outcome = json.loads(last["outcome"])

        if not self._task.check_mode:
            result["changed"] |= self.fetch_results(local, outcome, task_vars)
        result |= self.report("run", local, outcome, task_vars)
        summaries = outcome["campaigns"].values()
        failures = [console.failure_line(summary) for summary in summaries if not summary["ok"]]
        if timed_out and (pending := sum(summary["pending"] for summary in summaries)):
            failures.append(
                f"{counted(pending, 'task is', 'tasks are')} still pending after roost_wait_timeout, "
                f"{time_text(timeout)}. The jobs go on: run again to wait for them, or use the playbook status."
            )
        if failures and not self._task.check_mode:
            return {**result, "failed": True, "msg": "\n".join(failures)}
        return {**result, "actions": first["actions"]}

    def _wait(
        self, first: Result, outcome: Result, timeout: float, playbook: int, task_vars: dict[str, Any]
    ) -> tuple[Result, bool]:
        """Return the module's last result, and whether the time ran out.

        Where a follower does the work, a poll is only for show. Its pause ends early when the follower has finished.
        """
        began, result = time.monotonic(), first
        display = ProgressDisplay(self._display)
        try:
            while True:
                if os.getppid() != playbook:  # ansible-runner cancels by a SIGKILL that misses this process
                    raise RoostError("The playbook has been killed. The jobs go on.")
                if not self._task.no_log:
                    display.show(outcome["campaigns"].values())
                waited = time.monotonic() - began
                shortest = display.refresh_seconds if result["followed"] else _SHORTEST_PAUSE
                pause = min(max(waited / 20, shortest), _LONGEST_PAUSE)
                in_time = waited + pause < timeout
                polling = {**first["polling"], "pause": min(pause, timeout - waited)}
                result = self.call_by_name(task_vars, polling=polling, wait=in_time, retry_failed=False)
                if result.get("failed") or (outcome := json.loads(result["outcome"]))["finished"]:
                    return result, not in_time
        finally:
            display.clear()
