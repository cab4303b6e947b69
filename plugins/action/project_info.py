"""Validate a project on the controller."""

from __future__ import annotations

from typing import Any

from ..module_utils.spec.tasks import expand
from ..plugin_utils.roost_action import Result, RoostAction
from ..plugin_utils.variables import check_play_variables


class ActionModule(RoostAction):
    _requires_connection = False
    _VALID_ARGS = frozenset(("project",))

    def act(self, task_vars: dict[str, Any]) -> Result:
        check_play_variables(task_vars)
        campaigns = self.load().project.campaigns
        return {"changed": False, "tasks": {name: len(expand(campaign)) for name, campaign in campaigns.items()}}
