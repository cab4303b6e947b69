"""Call the module `runtime` without logging its arguments, and only if it has work."""

from __future__ import annotations

from typing import Any

from ..module_utils.spec.runtimes import in_scope, parse_runtimes
from ..plugin_utils.roost_action import Result, RoostAction


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        args = self._task.args
        scope = args.get("scope")
        if scope in ("shared", "own") and not in_scope(parse_runtimes(args.get("runtimes")).values(), scope):
            return {"changed": False, "actions": []}
        return self.call_module(args, task_vars)
