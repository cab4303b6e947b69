"""Starting as many of a campaign's tasks as the limits allow."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from ..job.disk_request import input_bytes, most_tasks
from ..job.files import Call, names_to_look_up
from ..model.causes import Problem
from ..model.jobs import FOLLOWER, Job, batch_of
from ..model.tasks import AttemptKind, TaskStatus
from ..planner.packing import Pace, Packing, auto_packing, capacity, pack_lengths
from ..tasks.resolve import ResolvedCampaign
from .campaign import CampaignReconciler
from .submit import RUNTIME_FILE, SubmitGroup, submit

_TASKS_A_SUBMIT = 5000  # which bounds the memory
_RESTART_SECONDS = 15  # a usual start of MATLAB or its Runtime
_RESTART_RISK = 0.1  # code that looks plain may prove not to be
_FIRST_INPUTS = 256  # MB for a job that may hand most of its tasks back
QUEUE_FULL = Problem("queue_full", "Your other jobs fill the queue, up to the site's limit")


class DamagedParentError(Exception):
    """A parent's result has been deleted or altered. That is in the ledger now, and the tasks must be planned again."""


def start(
    own: CampaignReconciler, others: Mapping[str, CampaignReconciler], jobs: dict[str, Job], *, is_attended: bool
) -> bool:
    """Submit, retries first, and add the jobs to `jobs`. Say whether tasks wait until others have been measured."""
    index, resolved, campaign = own.index, own.resolved, own.resolved.campaign
    kinds = Counter[AttemptKind]()
    for count in index.counts():
        if count.category.kind:
            kinds[count.category.kind] += count.tasks
    if index.dry_run:
        _note(own, own.statuses(index.find(lambda category: category.kind)))
    if index.dry_run or not kinds:
        return False
    in_a_submit, in_the_queue = own.scheduler.limits(campaign.resources)
    most_jobs = in_the_queue - len(jobs)
    if most_jobs <= 0 and all(batch_of(name) == FOLLOWER for name in jobs):
        own.notices.append(QUEUE_FULL)
    if campaign.max_running:
        most_jobs = min(most_jobs, campaign.max_running - len(index.jobs()))
    if seats := resolved.launch.seats:
        most_jobs = min(most_jobs, seats - _seats_taken(own, jobs))
    is_learning = False
    for kind, tasks in sorted(kinds.items()) if most_jobs > 0 else ():
        usual = campaign.resources
        request = replace(usual, memory=kind.memory or usual.memory, time=kind.time or usual.time)
        avoid = own.facts.to_avoid(kind.tried_on, own.slots(), request)
        usable = [slot for slot in own.slots() if slot.worker not in avoid]
        largest = max(count.size for count in index.counts()) / 2**20
        group = SubmitGroup(request, avoid, not kind.is_first, usable, largest)
        packing = _packing(own, kind, tasks, group, _oldest(own, jobs) if is_attended else math.inf)
        in_the_wave = packing.wave - len(index.jobs()) if packing.wave else tasks
        lengths = pack_lengths(tasks, packing.jobs, min(most_jobs, in_the_wave))
        is_learning |= bool(packing.wave) and len(lengths) < packing.jobs
        ids = iter(index.find(lambda category, kind=kind: category.kind == kind, sum(lengths)))  # type: ignore[misc]
        for part in _submits(lengths, in_a_submit):
            statuses = list(own.statuses(list(islice(ids, sum(part)))))
            _check_parents(own, others, statuses)
            rest = iter(statuses)
            packs = [list(islice(rest, length)) for length in part]
            jobs |= submit(packs, replace(group, budget=packing.budget), own, others)
            _note(own, iter(statuses))
        most_jobs -= len(lengths)
    return is_learning


def pace_of(own: CampaignReconciler) -> Pace:
    measured = [
        count for count in own.index.counts() if count.category.state == "verified" and not count.category.is_stale
    ]
    tasks = sum(count.tasks for count in measured)
    return Pace(tasks, sum(count.seconds for count in measured) / (tasks or 1))


def restart_seconds(resolved: ResolvedCampaign) -> float:
    """How long a job of this app is likely to spend on starting its runtime again, for each task."""
    return resolved.launch.restarts * _RESTART_SECONDS * (1 if names_to_look_up(resolved) is None else _RESTART_RISK)


def _packing(own: CampaignReconciler, kind: AttemptKind, tasks: int, group: SubmitGroup, waited: float) -> Packing:
    resolved, campaign = own.resolved, own.resolved.campaign
    if campaign.pack:
        return Packing(math.ceil(tasks / min(campaign.pack, kind.most_pack or tasks)))
    pace, restart = pace_of(own), restart_seconds(resolved)
    pace = Pace(pace.measured, max(pace.mean, restart), group.resources.time and group.resources.time + restart)
    pool = capacity(
        group.slots, group.resources, min(filter(None, [campaign.max_running, resolved.launch.seats]), default=None)
    )
    if campaign.abort_after_failures:  # which a job knows nothing of
        pool = pool._replace(is_all=False)
    first = own.statuses(own.index.find(lambda category: category.kind == kind, 3))
    inputs = max((input_bytes(Call(own.maker.spec(own.maker.task(each.task)))) for each in first), default=0) / 2**20
    limits = [kind.most_pack, most_tasks(group.resources, group.result + inputs / 2, group.slots)]
    limits.append(max(int(_FIRST_INPUTS / inputs), 1) if inputs and not pace.measured else None)
    return auto_packing(tasks, pace, pool, min(filter(None, limits), default=None), waited)


def _oldest(own: CampaignReconciler, jobs: Mapping[str, Job]) -> float:
    """The most seconds for which one of the campaign's jobs has been waiting, or running."""
    now, queued = time.time(), (jobs[name] for name in own.index.jobs() if name in jobs)
    return max((now - (job.waits_since or job.started or now) for job in queued), default=0)


def _submits(lengths: Sequence[int], most_jobs: int) -> Iterator[Sequence[int]]:
    """As few as can be, of like size."""
    count = min(max(math.ceil(len(lengths) / most_jobs), math.ceil(sum(lengths) / _TASKS_A_SUBMIT)), len(lengths))
    return (lengths[len(lengths) * part // count : len(lengths) * (part + 1) // count] for part in range(count))


def _seats_taken(own: CampaignReconciler, jobs: Mapping[str, Job]) -> int:
    """By the jobs of any campaign. An idle job counts too, since the scheduler may start it at any moment."""
    notes = Counter(own.resolved.workspace.batches / batch_of(name) / RUNTIME_FILE for name in jobs)
    runtime = own.resolved.launch.runtime
    return sum(count for note, count in notes.items() if note.is_file() and note.read_text("utf-8") == runtime)


def _check_parents(
    own: CampaignReconciler, others: Mapping[str, CampaignReconciler], tasks: Sequence[TaskStatus]
) -> None:
    damaged = False
    for groups in {own.parents.groups_of(status.task) for status in tasks}:
        for name, rows in own.parents.verified(groups):
            records = (row.record for row in rows if row.record)
            news = [new for record in records if (new := others[name].results.as_found(record)) is not record]
            others[name].index.commit(news)
            damaged |= bool(news)
    if damaged:
        raise DamagedParentError


def _note(own: CampaignReconciler, statuses: Iterator[TaskStatus]) -> None:
    for status in statuses:
        own.notes.add("Submit", status.start.reason if status.start else "", status.task.label)
