"""Dividing the tasks that are to start into jobs.

A wrong guess of the tasks' length costs little, since a job starts no task after its *budget*, and hands the rest back.
While too few tasks have been measured to trust a large pack, one wave of jobs goes out, and the others wait for it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..model.jobs import Slot
from ..model.offers import room
from ..spec.resources import Resources

BUDGET, FIRST_BUDGET, _SHORTEST_BUDGET = 600, 60, 10  # seconds
_LONGEST_LEARNING = 300  # seconds, after which a first wave that has not ended holds nothing back
_JOB_SECONDS = 500
_LARGEST_PACK = 1000
_TRUST = 8  # a pack may have this many tasks for each that has been measured
_FEW_WAVES = 4  # of single tasks, which take about as long as learning would
_MANY_WAVES = 100
_SOON_FREE = 32  # of the slots of a busy pool, this many are counted on


class Pace(NamedTuple):
    """How long a task keeps its job busy. Only tasks that are up to date count, so other arguments teach nothing."""

    measured: int = 0  # tasks
    mean: float = 0
    limit: float | None = None  # by resources.time


class Capacity(NamedTuple):
    at_once: int  # jobs that can be expected to run
    is_all: bool  # no more could, so large packs leave no slot idle
    on_cores: int = 0  # jobs that keep all real cores busy, where those are known to be shared


class Packing(NamedTuple):
    jobs: int  # among which the tasks are divided evenly
    budget: int | None = None
    wave: int | None = None  # the most jobs that may be queued, while tasks are being measured


def capacity(slots: Sequence[Slot], request: Resources, most: int | None) -> Capacity:
    """`most` is the campaign's own limit on running jobs."""
    free, total = room(slots, request)
    at_once = max(free, min(total or _SOON_FREE, _SOON_FREE))
    on_cores = math.ceil(min((slot.shared_cores for slot in slots), default=0) / request.cpus)
    return Capacity(min(most or at_once, at_once), at_once == total or 0 < (most or 0) <= at_once, on_cores)


def auto_packing(tasks: int, pace: Pace, pool: Capacity, largest: int | None, waited: float) -> Packing:
    """Jobs of under ten minutes, but not so few that a slot stays idle. No pack has more tasks than `largest`.

    `waited` is the age of the oldest job. It is infinite if nobody would submit tasks that are held back.
    """

    def fitting_in_a_job(seconds: float) -> int:
        return max(int(_JOB_SECONDS / max(seconds, 0.001)), 1)

    def jobs(size: int) -> int:
        return max(math.ceil(tasks / size), min(pool.at_once, tasks))

    trusted = max(_TRUST * pace.measured, fitting_in_a_job(pace.limit or math.inf))
    by_time = fitting_in_a_job(pace.mean) if pace.measured else _LARGEST_PACK
    size = min(by_time, math.ceil(tasks / pool.at_once), largest or tasks, _LARGEST_PACK)
    if size <= trusted or waited > _LONGEST_LEARNING or tasks < _FEW_WAVES * pool.at_once:
        return Packing(jobs(min(size, trusted)), BUDGET)
    if not pool.is_all or (pace.limit or 0) > _JOB_SECONDS:  # large packs could keep tasks from running
        return Packing(jobs(trusted), FIRST_BUDGET, pool.at_once)
    is_first_try = not pace.measured and waited < 2 * _SHORTEST_BUDGET
    if is_first_try and 0 < pool.on_cores < pool.at_once and tasks >= _MANY_WAVES * pool.at_once:
        # Short tasks end sooner if their jobs do not share cores. Tasks that wait for something lose one wave of many.
        count = max(pool.on_cores, math.ceil(tasks / min(largest or tasks, _LARGEST_PACK)))
        return Packing(count, _SHORTEST_BUDGET, pool.on_cores)
    return Packing(jobs(size), FIRST_BUDGET, pool.at_once)


def pack_lengths(tasks: int, jobs: int, most_jobs: int) -> list[int]:
    """Of the first `most_jobs`. They differ by at most one."""
    return [tasks * (job + 1) // jobs - tasks * job // jobs for job in range(min(jobs, most_jobs))]


def seconds_left(pace: Pace, pending: int, running: Sequence[tuple[int, float]]) -> int | None:
    """`running` has each running job's number of tasks, and for how long it has run. A limit is no measurement."""
    if not pace.measured or not running:
        return None
    done = sum(min(seconds, tasks * pace.mean) for tasks, seconds in running)
    return round((pending * pace.mean - done) / len(running))
