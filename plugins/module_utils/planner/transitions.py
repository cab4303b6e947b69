"""Deciding where each task stands, what to start and what to withdraw. Nothing here touches a disk or a scheduler."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ..errors import counted
from ..model.causes import Problem
from ..model.jobs import Job, JobState
from ..model.keys import PARENT_ATTEMPTS, PARENTS, what_changed
from ..store.ledger import Record, State
from ..store.orders import RunRequest
from ..tasks.resolve import ResolvedCampaign, TaskSpec
from .packing import others_fit, to_avoid
from .retry import Slots, next_attempt
from .status import Dependencies, NextAttempt, TaskStatus
from .worker_health import Blame, blame

CANCELLED = Problem("cancelled", "it was cancelled")


@dataclass(frozen=True)
class Withdrawal:
    problem: Problem  # what its tasks' records get
    even_running: bool


@dataclass(frozen=True)
class Plan:
    blame: Blame
    withdraw: dict[str, Withdrawal] = field(default_factory=dict)  # by job


def match_records(
    resolved: ResolvedCampaign, families: Mapping[str, Dependencies], records: Mapping[str, Record]
) -> dict[str, TaskStatus]:
    """Give each task its key, and its record if that is of the same key or is to be kept regardless."""
    keeps_stale = resolved.campaign.recompute == "never"
    standings = {}
    for label, spec in resolved.specs.items():
        family, record = families[label], records.get(label)
        key = None
        if family.state == "ready" and not spec.given.lacking:
            key = _key(spec, family)
        counts = record is not None and (record.key == key or (keeps_stale and _is_worth_keeping(record, spec)))
        left_out = label in resolved.campaign.exclude or family.state == "excluded"
        standings[label] = TaskStatus(spec, family, key, record if counts and not left_out else None)
    return standings


def plan(
    resolved: ResolvedCampaign,
    standings: Mapping[str, TaskStatus],
    records: Mapping[str, Record],
    jobs: Mapping[str, Job],
    order: RunRequest,
    slots: Slots,
    *,
    replace_held: bool = False,
) -> Plan:
    """Fill in the standings. A task whose job is in the queue never starts, so it cannot have two live attempts."""
    blamed = blame([standing.record for standing in standings.values() if standing.record])
    for label, standing in standings.items():
        _assess(standing, records.get(label), jobs, resolved, blamed, slots)
    _hold_back(standings, resolved, order)

    packs = defaultdict(list)
    for record in records.values():
        if record.state is State.QUEUED and record.job in jobs:
            packs[record.job].append(record)
    decided = Plan(blamed)
    for name, pack in packs.items():
        if withdrawal := _withdrawal(pack, jobs[name], standings, resolved, blamed, slots, replace_held):
            decided.withdraw[name] = withdrawal
    return decided


def _key(spec: TaskSpec, family: Dependencies) -> dict[str, str]:
    """An ancestor that runs again may rewrite files that the task names, whatever its declared outputs are."""
    if not family.digest:
        return spec.key
    return {**spec.key, PARENTS: family.digest, **({PARENT_ATTEMPTS: family.attempts} if spec.paths else {})}


def _is_worth_keeping(record: Record, spec: TaskSpec) -> bool:
    return record.state is State.VERIFIED or (record.awaits_verdict and spec.rules_apply_to(record.key))


def _assess(
    standing: TaskStatus,
    latest: Record | None,
    jobs: Mapping[str, Job],
    resolved: ResolvedCampaign,
    blamed: Blame,
    slots: Slots,
) -> None:
    record, family = standing.record, standing.family
    if standing.label in resolved.campaign.exclude or family.state == "excluded":
        reason = resolved.campaign.exclude.get(standing.label, "its parents are excluded")
        standing.state, standing.problem = "excluded", Problem("excluded", reason)
    elif record and record.state is State.VERIFIED:
        standing.state = "verified"
    elif lacking := standing.spec.given.lacking:
        standing.state, standing.problem = "failed", Problem("missing_input", lacking)
    elif family.state == "blocked":
        standing.state, standing.problem = "blocked", family.problem
    elif latest and latest.state is State.QUEUED:
        if record and (job := jobs.get(record.job)) and job.cause == "held_by_person":
            standing.problem = _held(job)
    elif standing.key is None:
        pass
    elif record is None:
        standing.start = NextAttempt(
            what_changed(standing.key, latest.key, resolved.changed_files) if latest else "new"
        )
    elif record.state is not State.DELIVERED:
        standing.start = next_attempt(record, resolved, blamed, slots)
        if standing.start is None:
            standing.state, standing.problem = "failed", record.problem


def _hold_back(standings: Mapping[str, TaskStatus], resolved: ResolvedCampaign, order: RunRequest) -> None:
    """Stop the pending tasks that were cancelled, come after too many failures, or were not picked."""
    failed = sum(standing.state == "failed" for standing in standings.values())
    most = resolved.campaign.abort_after_failures
    aborted = Problem("aborted", f"Stopped after {counted(failed, 'failed task')}") if most and failed >= most else None
    for label, standing in standings.items():
        attempt = standing.start or standing.record
        tests_a_worker = attempt is not None and bool(attempt.tried)  # and may show that the failures were its fault
        stopped = CANCELLED if order.cancels(label) else None if tests_a_worker else aborted
        if stopped and standing.state == "pending":
            standing.state, standing.problem, standing.start = "cancelled", stopped, None
        elif not order.picks(label):
            standing.start = None


def _withdrawal(
    pack: Collection[Record],
    job: Job,
    standings: Mapping[str, TaskStatus],
    resolved: ResolvedCampaign,
    blamed: Blame,
    slots: Slots,
    replace_held: bool,
) -> Withdrawal | None:
    """A job that has started is left to finish if any of its tasks is still wanted."""
    if job.state is JobState.LEAVING:
        return None
    reasons = [_why_unwanted(record, standings.get(record.label), resolved) for record in pack]
    reason = next(filter(None, reasons), None)
    if all(reasons) or any(reason == CANCELLED.detail for reason in reasons):
        return Withdrawal(Problem("withdrawn", reason or ""), even_running=True)
    if job.state is JobState.RUNNING:
        return None
    for record in pack:
        standing = standings.get(record.label)
        if standing and standing.state == "cancelled":
            reason = reason or "too many tasks have failed"
        elif record.resources != resolved.resources:
            reason = reason or "resources changed"
        elif job.state is JobState.IDLE and _could_avoid_more(record, resolved, blamed, slots):
            reason = reason or "a bad worker is to be avoided"
    if job.cause == "held_by_person" and replace_held:
        reason = reason or "roost_retry_failed is set"
    if reason:
        return Withdrawal(Problem("withdrawn", reason), even_running=False)
    if job.state is JobState.HELD and job.cause != "held_by_person":
        return Withdrawal(_held(job), even_running=False)
    return None


def _could_avoid_more(record: Record, resolved: ResolvedCampaign, blamed: Blame, slots: Slots) -> bool:
    if blamed.bad.keys() <= set(record.avoid):
        return False
    request = replace(resolved.campaign.resources, memory=record.memory)
    return others_fit(to_avoid(resolved, blamed.bad, record.tried), slots(), request)


def _why_unwanted(record: Record, standing: TaskStatus | None, resolved: ResolvedCampaign) -> str | None:
    if standing is None or standing.state == "excluded":
        return "no longer in the campaign"
    if standing.problem == CANCELLED:
        return CANCELLED.detail
    if standing.key is None:
        return "its parents or inputs are no longer there"
    return None if standing.key == record.key else what_changed(standing.key, record.key, resolved.changed_files)


def _held(job: Job) -> Problem:
    return Problem(job.cause, f"Job {job.id} was held: {job.reason}")
