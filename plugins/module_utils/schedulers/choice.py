"""The one place that turns `roost_scheduler` into a scheduler."""

from __future__ import annotations

from collections.abc import Callable

from ..store.layout import Workspace
from .base import Scheduler
from .htcondor.scheduler import HTCondor
from .slurm.scheduler import Slurm

_SCHEDULERS: dict[str, Callable[[Workspace], Scheduler]] = {HTCondor.name: HTCondor, Slurm.name: Slurm}


def open_scheduler(name: str, workspace: Workspace) -> Scheduler:
    return _SCHEDULERS[name](workspace)
