"""A job of Roost's own, for which a run waits before it looks at any task."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ..errors import RoostError
from ..model.jobs import Job, JobState
from ..model.offers import fitting
from ..schedulers.base import Batch, Scheduler
from ..spec.resources import Resources
from ..tasks.resolve import ResolvedCampaign


def serial(request: Resources) -> Resources:
    return replace(request, cpus=1, pool=0, ranks=0, ranks_per_node=0, exclusive=False, email=None)


def batch_for(
    resolved: ResolvedCampaign, title: str, folder: Path, archive: Path, request: Resources, scheduler: Scheduler
) -> Batch | None:
    """On the workers that the campaign's tasks would get. None if none could take it."""
    slots = scheduler.slots(request)
    suitable = {slot.worker for slot in fitting(slots, request)}
    if slots and not suitable and not resolved.snapshot.project.pool_grows:
        return None
    avoid = sorted(resolved.unqualified) if suitable - resolved.unqualified.keys() else []
    return Batch(folder.name, title, folder, archive, 1, request, False, avoid, True, resolved.runtime_key)


def state_of(job: Job, purpose: str, remedy: str, scheduler: Scheduler) -> str:
    """A held job is removed, and is an error."""
    if job.state is JobState.HELD:
        scheduler.remove([job.id])
        raise RoostError(f"Job {job.id}, which was to {purpose}, was held: {job.reason} {remedy}")
    return f"{job.state.value} ({job.reason})" if job.reason else job.state.value
