"""Ship a project's sources, and have its apps built."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ..plugin_utils.local_project import LocalProject
from ..plugin_utils.relay import RelayAction
from ..plugin_utils.roost_action import Result


class ActionModule(RelayAction):
    @cached_property
    def local(self) -> LocalProject:
        return self.load()

    def act(self, task_vars: dict[str, Any]) -> Result:
        compiled = [{**build, "file": self.give(build["file"])} for build in self._task.args.get("compiled") or []]
        result = self.call_with_project(self.local, task_vars, compiled=compiled)
        for bundle in result.get("kits", []):
            bundle["file"] = self.take(bundle, task_vars)
        return result
