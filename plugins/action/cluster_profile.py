"""Send the profiles' MATLAB code along with the module."""

from __future__ import annotations

from typing import Any

from ..module_utils.spec import fields
from ..module_utils.spec.resources import SCHEDULERS
from ..plugin_utils.local_project import COLLECTION
from ..plugin_utils.roost_action import Result, RoostAction


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        scheduler = fields.one_of(*SCHEDULERS)(self._task.args.get("scheduler", SCHEDULERS[0]), "roost_scheduler")
        folders = (COLLECTION / "profiles", COLLECTION / "profiles" / scheduler)
        code = {path.name: path.read_text("utf-8") for folder in folders for path in folder.glob("*.m")}
        return self.call_module({**self._task.args, "code": code}, task_vars)
