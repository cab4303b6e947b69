"""Where a task stands: its record, its parents, and what is to be done about it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..disk import digest
from ..model.causes import Problem
from ..store.ledger import Record
from ..tasks.resolve import TaskSpec

STATES = ("verified", "failed", "pending", "blocked", "cancelled", "excluded")


@dataclass(frozen=True)
class NextAttempt:
    """The next attempt. Without `memory` and `time` it asks for what the campaign does."""

    reason: str
    attempt: int = 1
    memory: int | None = None
    time: int | None = None
    most_pack: int | None = None
    tried: Sequence[Mapping[str, object]] = ()
    refused_since: float | None = None
    not_before: float = 0


@dataclass(frozen=True)
class Dependencies:
    """What a task's parents mean for it. Tasks with the same parents share one."""

    state: str = "ready"  # or waiting, blocked or excluded
    parents: Mapping[str, Sequence[TaskStatus]] = field(default_factory=dict)  # the verified ones, by campaign
    digest: str | None = None
    problem: Problem | None = None
    tolerated: bool = False  # blocked by failures that their campaign allows

    @cached_property
    def attempts(self) -> str:
        """Changes whenever an ancestor has run again, also to the same result."""
        parents = (parent for each in self.parents.values() for parent in each)
        return digest([[parent.record and parent.record.job, parent.family.attempts] for parent in parents])


@dataclass
class TaskStatus:
    spec: TaskSpec
    family: Dependencies
    key: dict[str, str] | None  # None while it cannot be known
    record: Record | None  # only one that describes the task as it is wanted now
    state: str = "pending"
    problem: Problem | None = None
    start: NextAttempt | None = None
    made_with: Mapping[str, Any] | None = None  # the parameters of a stale result

    @property
    def params(self) -> Mapping[str, Any]:
        params = self.spec.task.params
        return {**params, **self.made_with} if self.made_with else params

    @property
    def label(self) -> str:
        return self.spec.task.label

    @property
    def is_stale(self) -> bool:
        return self.state == "verified" and self.record is not None and self.key not in (None, self.record.key)
