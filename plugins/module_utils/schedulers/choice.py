"""The one place that chooses among the schedulers."""

from collections.abc import Callable

from ..store.layout import Workspace
from .base import Scheduler
from .htcondor import dagman
from .htcondor.scheduler import HTCondor
from .slurm.scheduler import Slurm

_SCHEDULERS: dict[str, Callable[[Workspace], Scheduler]] = {HTCondor.name: HTCondor, Slurm.name: Slurm}
workflows = dagman  # the format of an export, whichever scheduler the project runs on


def open_scheduler(name: str, workspace: Workspace) -> Scheduler:
    return _SCHEDULERS[name](workspace)
