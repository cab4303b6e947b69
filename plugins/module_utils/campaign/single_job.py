"""A job of Roost's own, for which a run waits before it looks at any task."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ..errors import RoostError
from ..schedulers.base import Batch, Job, JobState, Scheduler
from ..schedulers.offers import fitting
from ..spec.resources import Resources
from .wanted import Wanted


def serial(request: Resources) -> Resources:
    return replace(request, cpus=1, pool=0, ranks=0, ranks_per_node=0, exclusive=False, email=None)


def batch_for(
    wanted: Wanted, title: str, folder: Path, archive: Path, request: Resources, scheduler: Scheduler
) -> Batch | None:
    """On the workers that the campaign's tasks would get. None if none could take it."""
    slots = scheduler.slots(request)
    suitable = {slot.worker for slot in fitting(slots, request)}
    if slots and not suitable and not wanted.wish.project.pool_grows:
        return None
    avoid = sorted(wanted.unqualified) if suitable - wanted.unqualified.keys() else []
    return Batch(folder.name, title, folder, archive, 1, request, False, avoid, True, wanted.runtime_key)


def state_of(job: Job, purpose: str, remedy: str, scheduler: Scheduler) -> str:
    """A held job is removed, and is an error."""
    if job.state is JobState.HELD:
        scheduler.remove([job.id])
        raise RoostError(f"Job {job.id}, which was to {purpose}, was held: {job.reason} {remedy}")
    return f"{job.state.value} ({job.reason})" if job.reason else job.state.value
