"""Recording when a task ran, if it names absolute paths. That tells its own writes there from other people's."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..schedulers.base import Job, JobState
from ..tracking.activity import Period
from .keys import named_paths
from .ledger import Record

_MOST_PERIODS, _MOST_PAUSES = 6, 8  # of a task, and of one of its attempts
_ROUNDING = 1  # second, in what a scheduler says of a job's start
_TO_DIE = 1  # second


def of(record: Record) -> list[Period]:
    return [Period(*period) for period in record.ran]


def as_observed(record: Record, job: Job | None) -> Record:
    """Begin a period for a job that is seen to run, and end it for one that no longer does."""
    if not named_paths(record.key):
        return record
    if job is None or job.state in (JobState.IDLE, JobState.HELD):
        return ended(record, time.time() - (job.seconds - _ROUNDING if job else 0))
    if job.state is JobState.LEAVING or _is_open(record):
        return record
    return _with(record, [*of(record), Period(time.time() - job.seconds - _ROUNDING)])


def as_removed(record: Record, job: Job) -> Record:
    """For a job that Roost removes, since the next step may be days away."""
    return ended(as_observed(record, job), time.time() + _TO_DIE)


def as_delivered(record: Record, logs: str) -> Record:
    """The task's own times replace its job's."""
    if not named_paths(record.key):
        return record
    earlier = [period for period in of(record) if period.end]
    if record.started is None or record.seconds is None:
        return _with(record, earlier)
    start, end = record.started, record.started + record.seconds
    return _with(record, [*earlier, Period(start, end, _pauses(Path(logs, "quiet.txt"), start, end))])


def ended(record: Record, end: float) -> Record:
    return _with(record, [period._replace(end=period.end or end) for period in of(record)]) if record.ran else record


def _is_open(record: Record) -> bool:
    return any(period.end is None for period in of(record))


def _pauses(note: Path, start: float, end: float) -> list[list[float]]:
    """The longest, in order."""
    pauses = []
    with suppress(OSError, ValueError):
        for line in note.read_text("ascii").replace(",", ".").splitlines():
            first, last = map(float, line.split())
            if max(first, start) < min(last, end):
                pauses.append([max(first, start), min(last, end)])
    return sorted(sorted(pauses, key=lambda pause: pause[0] - pause[1])[:_MOST_PAUSES])


def _with(record: Record, periods: list[Period]) -> Record:
    return replace(record, ran=[list(period) for period in periods[-_MOST_PERIODS:]])
