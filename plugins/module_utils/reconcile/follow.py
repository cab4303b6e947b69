"""The follower job's program: `python -m roost.reconcile.follow HOME WORKSPACE SCHEDULER TAG`."""

from __future__ import annotations

import gc
import logging
import math
import sys
import time
from pathlib import Path

from ..disk import locked
from ..errors import RoostError
from ..model.jobs import FOLLOWER, Job, batch_of
from ..schedulers.base import HANDED_OVER, Scheduler
from ..schedulers.choice import open_scheduler
from ..store.layout import Home, Workspace
from ..store.orders import open_campaigns
from ..verify.checker import warm_up
from . import bulletins
from .follower import appointed
from .mode import Mode
from .recall import Recall
from .step import Progress, Reconciler, Request

_GLANCE = 0.25  # seconds between looks at a few files' sizes
_RESPITE_A_TASK = 5e-5  # after a step, however much has happened: about what a step costs when nothing has
_LONGEST_REST = 300
_QUIET_REST = 4  # one this long without a sign of life is a time to hand over
_SHIFT = 1200  # seconds, after which it hands over in any case
_MOST_FAILURES = 30  # in a row, which is about two hours of a full disk or a silent scheduler

log = logging.getLogger("follower")


class _Steps:
    """Keeps the tasks and the ledgers between steps."""

    def __init__(self, home: Home, workspace: Workspace, scheduler: Scheduler) -> None:
        self._workspace, self._scheduler = workspace, scheduler
        self._runner, self._recall = Reconciler(home, workspace, scheduler), Recall(home, workspace)
        self._last: Progress | None = None

    def take(self) -> Progress:
        workspace, last, self._last = self._workspace, self._last, None
        with locked(workspace.lock):
            jobs = self._scheduler.observe()
            if last and last.outlook.holds(workspace, jobs):
                self._last = last
                return last
            del last  # which frees its tasks' standings
            campaigns, identities = self._recall.ordered(open_campaigns(workspace))
            progress = self._runner.step(Request(campaigns, Mode(), identities), jobs, as_follower=True)
            if open_campaigns(workspace):
                bulletins.post(progress, workspace, self._scheduler)
        for course in progress.courses.values():
            for sentence in course.notes.sentences():
                log.info("%s", sentence)
        self._last = progress
        return progress


def follow(home: Home, workspace: Workspace, scheduler_name: str, tag: str) -> int:
    """Return the exit status."""
    scheduler = open_scheduler(scheduler_name, workspace)
    steps = _Steps(home, workspace, scheduler)
    batches: set[str] = set()
    rest, failures, shift_ends = 1.0, 0, time.monotonic() + _SHIFT
    while appointed(workspace) == tag:
        signs = _signs(workspace, scheduler, batches)
        try:
            progress = steps.take()
        except (RoostError, OSError) as error:
            bulletins.withdraw(workspace)
            failures += 1
            if failures > _MOST_FAILURES:
                raise
            log.warning("%s", error)
            time.sleep(min(2**failures, _LONGEST_REST))
            continue
        failures = 0
        warm_up()
        batches = {batch_of(record.job) for course in progress.courses.values() for record in course.ledger.queued()}

        # A job's last event comes a moment before it leaves the queue, so it looks again, ever less often.
        respite = _RESPITE_A_TASK * sum(len(course.standings) for course in progress.courses.values())
        for glance in range(int((respite + rest) / _GLANCE)):
            if appointed(workspace) != tag:
                return 0
            if (glance + 0.5) * _GLANCE > respite and _signs(workspace, scheduler, batches) != signs:
                rest = 1.0
                break
            time.sleep(_GLANCE)
        else:
            if rest >= _QUIET_REST and (awaited := _awaited(progress)):
                with locked(workspace.lock):  # so that a run which adds work finds either follower, and not a gap
                    if _signs(workspace, scheduler, batches) == signs and scheduler.hand_over(awaited):
                        return HANDED_OVER
            rest = min(2 * rest, _LONGEST_REST)
        if time.monotonic() > shift_ends and scheduler.hand_over([]):
            return HANDED_OVER
    return 0


def _awaited(progress: Progress) -> list[Job]:
    """The jobs for whose end the project waits. There are none while it also waits for a time, as for a licence."""
    if progress.next_start < math.inf:
        return []
    return [job for name, job in progress.jobs.items() if batch_of(name) != FOLLOWER]


def _signs(workspace: Workspace, scheduler: Scheduler, batches: set[str]) -> list[object]:
    """Changes when a job's state does, and when a run writes to a ledger."""
    written = [workspace.ledger(name).stat().st_mtime_ns for name in workspace.campaigns()]
    return [written, *(scheduler.signs_of_life(workspace.batches / tag) for tag in sorted(batches))]


if __name__ == "__main__":
    gc.set_threshold(100_000)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    raise SystemExit(follow(Home(Path(sys.argv[1])), Workspace(Path(sys.argv[2])), *sys.argv[3:]))
