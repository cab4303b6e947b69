"""Have a project's work stopped, whatever state its settings and files are in."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ..module_utils.errors import RoostError
from ..plugin_utils.local_project import LocalProject, load_project, project_name
from ..plugin_utils.roost_action import Result, RoostAction


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        self.refuse_blanks(task_vars)
        raw = self._task.args.get("project", {})
        if raw.get("name") and not raw.get("folder") and not raw.get("campaigns"):
            result = self.call_by_name(task_vars)
        else:
            result = self.call_as_owner(_with_its_code(raw), task_vars)
        if result.get("failed"):
            return result
        summary = {"project": project_name(raw), "actions": result["actions"]}
        return {**result, **self.publish("cancel", summary)}


def _with_its_code(raw: dict[str, Any]) -> LocalProject | None:
    """The apps' files help to tell whose the workspace is, if they can be read."""
    for settings in (raw, {**raw, "campaigns": {}}):
        with suppress(RoostError, OSError):
            return load_project(settings)
    return None
