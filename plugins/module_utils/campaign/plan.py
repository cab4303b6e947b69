"""Deciding what to submit and what to withdraw. Nothing here touches a disk or a scheduler."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..results.problems import Problem
from ..schedulers.base import Job, JobState
from .ledger import Record, State
from .wanted import Goal

_MENDED_BY_RESOURCES = ("time_limit", "held", "signal")


@dataclass(frozen=True)
class Start:
    goal: Goal
    reason: str
    attempt: int = 1


@dataclass(frozen=True)
class Plan:
    start: list[Start] = field(default_factory=list)
    withdraw: dict[str, Problem] = field(default_factory=dict)  # by label


def plan(
    goals: Mapping[str, Goal], records: Mapping[str, Record], jobs: Mapping[str, Job], *, retry_failed: bool
) -> Plan:
    """A task whose job is still in the queue is never started, so that it cannot have two live attempts."""
    result = Plan()
    for label, record in records.items():
        job = jobs.get(record.job)
        if record.state is State.QUEUED and job and (problem := _reason_to_withdraw(goals.get(label), record, job)):
            result.withdraw[label] = problem
    for label, goal in goals.items():
        if start := _start(goal, records.get(label), retry_failed=retry_failed):
            result.start.append(start)
    return result


def _reason_to_withdraw(goal: Goal | None, record: Record, job: Job) -> Problem | None:
    if job.state is JobState.LEAVING:
        return None
    if goal is None:
        return Problem("withdrawn", "no longer in the campaign")
    if goal.key != record.key:
        return Problem("withdrawn", _what_changed(goal, record))
    if goal.resources != record.resources and job.state is not JobState.RUNNING:
        return Problem("withdrawn", "resources changed")
    if job.state is JobState.HELD:
        return Problem("held", f"The scheduler held job {job.id}: {job.reason}")
    return None


def _start(goal: Goal, record: Record | None, *, retry_failed: bool) -> Start | None:
    if record is None:
        return Start(goal, "new")
    if record.state is State.QUEUED:
        return None
    if goal.key != record.key:
        return Start(goal, _what_changed(goal, record))
    if record.state is State.PENDING and record.problem:
        return Start(goal, record.problem.detail, record.attempts + 1)
    if record.state is State.FAILED and record.problem:
        if record.problem.cause in _MENDED_BY_RESOURCES and goal.resources != record.resources:
            return Start(goal, "resources changed")
        if retry_failed and record.problem.cause != "broken_check":
            return Start(goal, "roost_retry_failed is set")
    return None


def _what_changed(goal: Goal, record: Record) -> str:
    parts = [part for part in {**goal.key, **record.key} if goal.key.get(part) != record.key.get(part)]
    return f"{' and '.join(parts)} changed"
