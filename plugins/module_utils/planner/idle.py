"""Why tasks are not running, though nothing has failed. Nothing here touches a disk or a scheduler."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from ..errors import counted, time_text
from ..model.causes import Problem
from ..model.jobs import FOLLOWER, Job, JobState, batch_of
from ..model.offers import fitting, room, shortfall
from ..store.orders import RunRequest
from ..tasks.resolve import ResolvedCampaign
from .retry import Slots
from .status import TaskStatus

_MATCHED_WITHIN = 120  # seconds, on a pool with free slots


def explain_idle(
    standings: Collection[TaskStatus],
    resolved: ResolvedCampaign,
    order: RunRequest,
    jobs: Mapping[str, Job],
    slots: Slots,
) -> Problem | None:
    """Hold back the tasks whose request can never be met, and return any notice for the whole campaign.

    The pool is asked only if tasks are about to start, or if none of the project's jobs is running.
    """
    busy = any(job.state is JobState.RUNNING for name, job in jobs.items() if batch_of(name) != FOLLOWER)
    pending = [standing for standing in standings if standing.state == "pending" and not standing.problem]
    if busy and not any(standing.start for standing in pending):
        return None

    request = resolved.campaign.resources
    reasons: dict[tuple[int, int], str | None] = {}
    idle = {}
    notice = None
    for standing in pending:
        record = standing.record
        job = jobs.get(record.job) if record else None
        if record and job and job.state is JobState.IDLE and record.resources == resolved.resources:
            idle[job.id], asked = job, (record.memory, record.disk)
        elif standing.start or (standing.key is None and order.picks(standing.label)):
            asked = ((standing.start and standing.start.memory) or request.memory, request.disk)
        else:
            continue
        if asked not in reasons:
            reasons[asked] = shortfall(slots(), replace(request, memory=asked[0], disk=asked[1]))
        if (reason := reasons[asked]) and resolved.snapshot.project.pool_grows:
            notice = Problem("unmatchable", f"{reason}. It waits, since roost_pool_grows is set")
        elif reason and order.fitted:
            notice = Problem("unmatchable", f"{reason}. It waits, since the pool had such a worker when the run began")
        elif reason:
            standing.problem, standing.start = Problem("unmatchable", reason), None
    if notice or busy or not idle or any(reasons.values()):
        return notice
    return _still_idle(idle.values(), resolved, slots)


def _still_idle(idle: Collection[Job], resolved: ResolvedCampaign, slots: Slots) -> Problem | None:
    longest = max(job.waited for job in idle)
    waiting = f"{counted(len(idle), 'job is', 'jobs are')} idle"
    fit, key = fitting(slots(), resolved.campaign.resources), resolved.runtime_key
    if fit and all(key in slot.lacks for slot in fit):
        example = f"On {fit[0].worker}: {fit[0].lacks[key]}"
        return Problem("runtime_not_offered", f"{waiting}, since no worker that fits offers the runtime. {example}")
    free, total = room([slot for slot in fit if key not in slot.lacks], resolved.campaign.resources)
    if total and not free:
        return Problem(
            "busy_pool", f"The pool is busy: {waiting}, and all {counted(total, 'slot')} that fit are in use"
        )
    if reasons := Counter(job.reason for job in idle if job.reason):
        return Problem("pending", f"{waiting}: {reasons.most_common(1)[0][0]}")
    if longest < _MATCHED_WITHIN:
        return None
    if not total:
        return Problem("no_workers", f"{waiting} after {time_text(longest)}, and the pool shows no workers")
    return Problem("not_matched", f"{waiting} after {time_text(longest)}, though {counted(free, 'slot')} would fit")
