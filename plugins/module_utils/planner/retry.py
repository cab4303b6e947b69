"""Whether a task that has had an attempt gets another, and with what. Nothing here touches a disk."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..errors import size_text, time_text
from ..model.causes import Problem
from ..model.jobs import Slot
from ..model.offers import fitting
from ..store.ledger import Record, State
from ..tasks.resolve import ResolvedCampaign
from .licences import after_refusal
from .status import NextAttempt
from .worker_health import Blame, trial

# The cause of these may lie outside the project and pass by itself, so each run checks or tries them once more.
CHECKED_AGAIN = ("broken_check", "unreadable_output")
_TRIED_AGAIN = ("input_transfer", "output_transfer")
_TRIED_AS_IT_WAS = ("lost", "held", "input_transfer", "output_transfer")
_MENDED_BY_RESOURCES = (
    "time_limit",
    "out_of_memory",
    "out_of_disk",
    "runtime_cache",
    "single_threaded",
    "signal",
    "held",
    "lost",
    "over_limit",
)
_MOST_OTHER_WORKERS = 4

Slots = Callable[[], Sequence[Slot]]


def next_attempt(record: Record, resolved: ResolvedCampaign, blame: Blame, slots: Slots) -> NextAttempt | None:
    """`record` is pending or failed, and has the task's current key."""
    problem = record.problem or Problem("withdrawn", "")
    unchanged = record.resources == resolved.resources
    again = NextAttempt(problem.detail, record.attempts + 1, most_pack=record.most_pack, tried=record.tried)
    if unchanged:
        again = replace(again, memory=record.memory, time=record.time)
    if record.state is State.PENDING:
        return again
    if record.label in blame.elsewhere and _has_other_worker(record, resolved, slots):
        reason = f"it failed on {record.worker}, which may be at fault"
        return replace(again, reason=reason, attempt=record.attempts, tried=[*record.tried, trial(record)])
    if not unchanged and (problem.cause in _MENDED_BY_RESOURCES or record.label in blame.elsewhere):
        return NextAttempt("resources changed", most_pack=record.most_pack)
    if problem.cause in ("out_of_memory", "time_limit"):
        return _with_more(record, again, resolved, slots)
    if problem.cause == "license":
        return after_refusal(record, again, resolved.snapshot.project.license_wait)
    if problem.cause in _TRIED_AS_IT_WAS and record.attempts < resolved.campaign.retry.attempts:
        return again
    return None


def forgiven(record: Record, *, is_current: bool, retry_failed: bool) -> Record:
    """The record as a new run takes it."""
    failed = record.state is State.FAILED
    if failed and (record.cause in _TRIED_AGAIN or (retry_failed and not record.awaits_verdict)):
        reason = "roost_retry_failed is set" if retry_failed else "its transfer had failed"
        return replace(record, state=State.PENDING, attempts=0, tried=[], problem=Problem("withdrawn", reason))
    if record.cause in CHECKED_AGAIN and not is_current:
        return replace(record, rules=None)
    return replace(record, tried=[]) if retry_failed and record.tried else record


def _has_other_worker(record: Record, resolved: ResolvedCampaign, slots: Slots) -> bool:
    if len(record.tried) >= _MOST_OTHER_WORKERS:
        return False
    tried = {record.worker, *(earlier["worker"] for earlier in record.tried)}
    return any(slot.worker not in tried for slot in fitting(slots(), resolved.campaign.resources))


def _with_more(record: Record, again: NextAttempt, resolved: ResolvedCampaign, slots: Slots) -> NextAttempt | None:
    """Twice as much, and the most that is allowed on the last attempt. Raising the limits gives new attempts."""
    limits = resolved.campaign.retry
    of_memory = record.problem is not None and record.problem.cause == "out_of_memory"
    had, most = (record.memory, limits.max_memory) if of_memory else (record.time, limits.max_time)
    if had is None or most <= had:
        return None
    if record.attempts >= limits.attempts:
        if record.retry == resolved.retry:
            return None
        again = replace(again, attempt=min(2, limits.attempts))
    more = most if again.attempt >= limits.attempts else min(2 * had, most)
    if not of_memory:
        return replace(again, reason=f"it ran out of time, and now gets {time_text(more)}", time=more)
    more = min(more, max((slot.memory for slot in fitting(slots(), resolved.campaign.resources)), default=more))
    if more <= had:
        return None
    return replace(again, reason=f"it ran out of memory, and now gets {size_text(more)}", memory=more)
