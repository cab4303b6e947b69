"""Telling a bad worker from a bad task. Nothing here touches a disk or a scheduler.

A worker is bad if a task that failed on it was then verified elsewhere, and nothing has succeeded on it since.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from ..store.ledger import Record, State

WORKERS_FAULTS = frozenset(
    (
        "runtime_missing",
        "runtime_mismatch",
        "runtime_incomplete",
        "runtime_cache",
        "missing_library",
        "library_conflict",
        "no_start",
        "module_missing",
    )
)
_NEVER_THE_WORKERS = ("broken_check", "too_large", "out_of_memory", "out_of_disk", "time_limit", "license")
_SUSPICIOUS = 3  # like failures on a worker that has had no success
_MEMORY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Blame:
    bad: dict[str, dict[str, Any]]  # worker: the failure that proved it
    elsewhere: frozenset[str]  # labels of failed tasks that deserve another worker


def trial(record: Record) -> dict[str, Any]:
    """A failed attempt, as the records that follow it remember it."""
    problem = record.problem
    return {"worker": record.worker, "at": _failed_at(record), **(vars(problem) if problem else {})}


def blame(records: Collection[Record]) -> Blame:
    succeeded: dict[str | None, float] = defaultdict(float)
    failed, retried = [], []
    for record in records:
        if record.state is State.VERIFIED:
            succeeded[record.worker] = max(succeeded[record.worker], record.started or 0)
        elif record.state is State.FAILED and record.worker and _failed_at(record):
            failed.append(record)
        if record.tried:
            retried.append(record)

    since = time.time() - _MEMORY_SECONDS
    bad = {
        earlier["worker"]: earlier
        for record in retried
        if record.state is State.VERIFIED
        for earlier in record.tried
        if earlier["at"] > max(since, succeeded.get(earlier["worker"], 0))
    }
    elsewhere = {record.label for record in failed if record.cause in WORKERS_FAULTS}
    suspects = [record for record in failed if record.cause not in _NEVER_THE_WORKERS]
    elsewhere.update(record.label for record in suspects if record.worker in bad)
    if succeeded:
        elsewhere.update(_probes(suspects, retried, succeeded))
    return Blame(bad, frozenset(elsewhere))


def _probes(failed: Iterable[Record], retried: Iterable[Record], succeeded: dict[str | None, float]) -> Iterable[str]:
    """One task for each suspect worker. If it fails elsewhere too, the fault was its own, and no other is tried."""
    alike = defaultdict(list)
    where_tasks_succeed = set()
    for record in failed:
        kind = (record.cause, record.problem and record.problem.kind)
        if _failed_at(record) > succeeded.get(record.worker, 0):
            alike[record.worker, kind].append(record.label)
        else:
            where_tasks_succeed.add(kind)
    probed = {earlier["worker"] for record in retried for earlier in record.tried}
    return [
        min(labels)
        for (worker, kind), labels in alike.items()
        if len(labels) >= _SUSPICIOUS and worker not in probed and kind not in where_tasks_succeed
        if not any(other != worker and other_kind == kind and other in succeeded for other, other_kind in alike)
    ]


def _failed_at(record: Record) -> float:
    return record.started or record.held_at or 0
