"""Telling a bad worker from a bad task.

A worker is bad if a task that failed on it was then verified elsewhere, and nothing has succeeded on it since.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..model.causes import Policy, policy
from ..model.records import Record, State

_SUSPICIOUS = 3  # like failures on a worker that has had no success
_MEMORY_SECONDS = 24 * 3600


class Failures(NamedTuple):
    """The tasks that have failed alike on one worker."""

    worker: str
    kind: tuple[str, str]  # the cause, and its kind
    tasks: int
    since_success: int  # how many of them began after the worker's last success
    first: str  # the least label among those


@dataclass(frozen=True)
class WorkerHealth:
    bad: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by worker, the failure that proved it
    probes: frozenset[str] = frozenset()  # labels of the tasks that are to show whether a suspect is bad
    moved: Mapping[str, int] = field(default_factory=dict)  # by worker, how many tasks have left it

    def suspects(self, worker: str | None, cause: str) -> bool:
        """Whether the worker is the likely reason for such a failure."""
        may_be = Policy.NEVER_THE_WORKERS not in policy(cause) and worker in self.bad
        return bool(worker) and (may_be or Policy.WORKERS_FAULT in policy(cause))

    def deserves_another_worker(self, failed: Record) -> bool:
        return bool(failed.began) and (failed.label in self.probes or self.suspects(failed.worker, failed.cause))


def as_tried(record: Record) -> dict[str, Any]:
    """A failed attempt, as the records that follow it remember it."""
    return {"worker": record.worker, "at": record.began, **(vars(record.problem) if record.problem else {})}


def worker_health(
    failures: Sequence[Failures], retried: Iterable[Record], succeeded: Mapping[str, float | None], now: float
) -> WorkerHealth:
    """`failures` is empty until a task has succeeded. `succeeded` has each worker's last success, if it has had one."""
    bad, moved = {}, Counter[str]()
    for record in retried:
        moved.update({earlier["worker"] for earlier in record.tried})
        for earlier in record.tried if record.state is State.VERIFIED else ():
            if earlier["at"] > max(now - _MEMORY_SECONDS, succeeded[earlier["worker"]] or 0):
                bad[earlier["worker"]] = earlier
    suspicious = [each for each in failures if Policy.NEVER_THE_WORKERS not in policy(each.kind[0])]
    # A failure that also happens where tasks succeed is the tasks' own. So is one that a probe has repeated elsewhere.
    own = {each.kind for each in suspicious if each.since_success < each.tasks}
    on_good_workers = Counter(each.kind for each in suspicious if succeeded[each.worker] is not None)
    probes = (
        each.first
        for each in suspicious
        if each.since_success >= _SUSPICIOUS and each.worker not in moved and each.kind not in own
        if on_good_workers[each.kind] == (succeeded[each.worker] is not None)
    )
    return WorkerHealth(bad, frozenset(probes), moved)
