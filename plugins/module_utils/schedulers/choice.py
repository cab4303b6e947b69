"""The one place that turns `roost_scheduler` into a scheduler."""

from __future__ import annotations

from ..home import Workspace
from .base import Scheduler
from .htcondor import HTCondor

_SCHEDULERS = {HTCondor.name: HTCondor}


def open_scheduler(name: str, workspace: Workspace) -> Scheduler:
    return _SCHEDULERS[name](workspace)
