"""Recording when a task ran, if it names absolute paths. That tells its own writes there from other people's."""

from __future__ import annotations

import math
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..model.jobs import Ending, Job, JobState
from ..model.keys import named_paths
from ..model.records import Record
from ..tracking.activity import Period

_MOST_PERIODS, _MOST_PAUSES = 6, 8  # of a task, and of one of its attempts
_TO_DIE = 1  # second, which also covers what a scheduler rounds off


def of(record: Record) -> list[Period]:
    return [Period(*period) for period in record.ran]


def as_observed(record: Record, job: Job) -> Record:
    """With the job's latest run. The times are the scheduler's, since a step may come long after either."""
    record = _begun(record, job.started)
    if job.state in (JobState.IDLE, JobState.HELD):
        return _ended(record, min(job.waits_since or math.inf, time.time()) + _TO_DIE)
    return record


def as_gone(record: Record, ending: Ending | None) -> Record:
    """For a job that has left the queue and delivered nothing."""
    started, ended = (ending.started, ending.ended) if ending else (None, None)
    return _ended(_begun(record, started), min((ended or math.inf) + _TO_DIE, time.time()))


def as_removed(record: Record, job: Job) -> Record:
    """For a job that Roost removes, since the next step may be days away."""
    return _ended(as_observed(record, job), time.time() + _TO_DIE)


def as_delivered(record: Record, logs: str) -> Record:
    """The task's own times replace its job's."""
    if not named_paths(record.key):
        return record
    earlier = [period for period in of(record) if period.end]
    if record.started is None or record.seconds is None:
        return _with(record, earlier)
    start, end = record.started, record.started + record.seconds
    return _with(record, [*earlier, Period(start, end, _pauses(Path(logs, "quiet.txt"), start, end))])


def _begun(record: Record, start: float | None) -> Record:
    if not start or not named_paths(record.key) or any(each.end is None or each.start == start for each in of(record)):
        return record
    return _with(record, [*of(record), Period(start)])


def _ended(record: Record, end: float) -> Record:
    return _with(record, [period._replace(end=period.end or end) for period in of(record)]) if record.ran else record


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
