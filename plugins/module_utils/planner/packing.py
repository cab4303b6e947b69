"""Dividing the tasks that are to start into jobs and batches. Nothing here changes a disk or asks a scheduler."""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from ..job.disk_request import most_tasks
from ..job.files import names_to_look_up
from ..model.jobs import Slot
from ..model.offers import fitting, room
from ..spec.resources import Resources
from ..store.ledger import Record, State
from ..tasks.resolve import ResolvedCampaign
from .status import TaskStatus

T = TypeVar("T")

_JOB_SECONDS = 600
_STRETCH = 1.5  # jobs this much longer end sooner than a second wave would
_LARGEST_AUTO_PACK = 1000
_SOON_FREE = 32  # of the slots of a busy pool, this many are counted on
_RESTART_SECONDS = 15  # a usual start of MATLAB or its Runtime
_RESTART_RISK = 0.1  # code that looks plain may prove not to be, and its packs must still end within hours


@dataclass(frozen=True)
class SubmitGroup:
    """Packs with one request, which can go in one submit."""

    resources: Resources  # of one task
    avoid: tuple[str, ...]
    is_retry: bool
    packs: list[list[TaskStatus]]
    slots: Sequence[Slot] = ()  # that it may use
    result: float = 0  # MB of the largest result so far


class _Likeness(NamedTuple):
    is_first: bool
    memory: int
    time: int
    most_pack: int
    avoid: tuple[str, ...]


def request_of(standing: TaskStatus, resolved: ResolvedCampaign) -> Resources:
    base, start = resolved.campaign.resources, standing.start
    if start is None or (start.memory, start.time) == (None, None):
        return base
    return replace(base, memory=start.memory or base.memory, time=start.time or base.time)


def typical_seconds(resolved: ResolvedCampaign, records: Iterable[Record]) -> float | None:
    """How long a task takes: as measured with this app, or else as its time limit says."""
    app = next((spec.key["app"] for spec in resolved.specs.values() if spec.key), None)
    measured = [
        record.seconds
        for record in records
        if record.state is State.VERIFIED and record.seconds is not None and record.key.get("app") == app
    ]
    return statistics.fmean(measured) if measured else resolved.campaign.resources.time


def with_restart(seconds: float | None, resolved: ResolvedCampaign) -> float | None:
    """How long a task keeps its job busy. Its measured time leaves out the runtime's start."""
    if seconds is None or not resolved.launch.restarts:
        return seconds
    return seconds + _RESTART_SECONDS * (1 if names_to_look_up(resolved) is None else _RESTART_RISK)


def auto_pack(tasks: int, seconds: float | None, free_slots: int) -> int:
    """Jobs of about ten minutes, but not so few that a free slot stays idle."""
    if seconds is None:
        return 1
    by_time = min(int(_JOB_SECONDS / max(seconds, 0.001)), _LARGEST_AUTO_PACK)
    slots = max(free_slots, 1)
    in_one_wave = math.ceil(tasks / slots)
    if by_time < in_one_wave <= min(by_time * _STRETCH, _LARGEST_AUTO_PACK):
        return in_one_wave
    return max(1, min(by_time, tasks // slots))


def to_avoid(
    resolved: ResolvedCampaign, bad_workers: Collection[str], tried: Iterable[Mapping[str, object]]
) -> tuple[str, ...]:
    return tuple(sorted({*bad_workers, *resolved.unqualified, *(str(earlier["worker"]) for earlier in tried)}))


def others_fit(avoid: Collection[str], slots: Sequence[Slot], request: Resources) -> bool:
    """Also true of a pool that shows no workers, and so cannot be judged."""
    return not slots or any(slot.worker not in avoid for slot in fitting(slots, request))


def lots(
    starting: Sequence[TaskStatus],
    resolved: ResolvedCampaign,
    seconds: float | None,
    slots: Sequence[Slot],
    bad_workers: Collection[str],
    most_jobs: int,
    most_in_a_submit: int,
    seats: int | None = None,
    largest_result: float = 0,
) -> list[SubmitGroup]:
    """Retries come first. What does not fit into `most_jobs` waits for a later call."""
    groups = defaultdict(list)
    for standing in starting:
        if start := standing.start:
            avoid = to_avoid(resolved, bad_workers, start.tried)
            is_first = start.attempt == 1 and not start.tried
            groups[_Likeness(is_first, start.memory or 0, start.time or 0, start.most_pack or 0, avoid)].append(
                standing
            )

    result = []
    for alike, tasks in sorted(groups.items()):
        request = request_of(tasks[0], resolved)
        avoid = alike.avoid if others_fit(alike.avoid, slots, request) else ()  # a bad worker is better than none
        usable = [slot for slot in slots if slot.worker not in avoid]
        free, total = room(usable, request)
        at_once = min(
            max(free, min(total, _SOON_FREE)), resolved.campaign.max_running or len(tasks), seats or len(tasks)
        )
        size = auto_pack(len(tasks), with_restart(seconds, resolved), at_once)
        size = resolved.campaign.pack or min(size, most_tasks(request, largest_result, usable) or size)
        packs = _parts(tasks, min(size, alike.most_pack or size))[: max(most_jobs, 0)]
        most_jobs -= len(packs)
        result += [
            SubmitGroup(request, avoid, not alike.is_first, part, usable, largest_result)
            for part in _parts(packs, most_in_a_submit)
        ]
    return result


def _parts(items: list[T], most: int) -> list[list[T]]:
    """As few parts as can be, of like length."""
    count = math.ceil(len(items) / most)
    return [items[len(items) * part // count : len(items) * (part + 1) // count] for part in range(count)]
