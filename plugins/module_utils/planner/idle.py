"""Why jobs are not running, though nothing has failed and a worker could take them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from ..errors import counted, time_text
from ..model.causes import Problem
from ..model.jobs import Job, Slot
from ..model.offers import fitting, room
from ..spec.resources import Resources

_MATCHED_WITHIN = 120  # seconds, on a pool with free slots


def why_idle(
    idle: Collection[Job], request: Resources, runtime: str, slots: Sequence[Slot], now: float
) -> Problem | None:
    """`runtime` is the key of the one that they need."""
    longest = max(now - (job.waits_since or now) for job in idle)
    waiting = f"{counted(len(idle), 'job is', 'jobs are')} idle"
    fit = fitting(slots, request)
    if fit and all(runtime in slot.lacks for slot in fit):
        example = f"On {fit[0].worker}: {fit[0].lacks[runtime]}"
        return Problem("runtime_not_offered", f"{waiting}, since no worker that fits offers the runtime. {example}")
    free, total = room([slot for slot in fit if runtime not in slot.lacks], request)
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
