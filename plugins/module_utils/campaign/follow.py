"""The follower job's program: `python -m roost.campaign.follow HOME WORKSPACE SCHEDULER TAG`."""

from __future__ import annotations

import logging
import sys
import time
from pathlib import Path

from ..disk import locked
from ..errors import RoostError
from ..home import Home, Workspace
from ..schedulers.base import FOLLOWER, HANDED_OVER, Job, Scheduler, batch_of
from ..schedulers.choice import open_scheduler
from .advance import Progress, Request, Runner, SupersededError
from .course import Mode
from .follower import appointed
from .orders import open_campaigns
from .recall import Recall

_GLANCE = 0.5  # seconds between looks at a few files' sizes
_LONGEST_REST = 300
_QUIET_REST = 4  # one this long without a sign of life is a time to hand over
_SHIFT = 1200  # seconds, after which it hands over in any case
_MOST_FAILURES = 30  # in a row, which is about two hours of a full disk or a silent scheduler

log = logging.getLogger("follower")


def follow(home: Home, workspace: Workspace, scheduler_name: str, tag: str) -> int:
    """Return the exit status."""
    scheduler = open_scheduler(scheduler_name, workspace)
    runner, recall = Runner(home, workspace, scheduler), Recall(home, workspace)
    batches: set[str] = set()
    rest, failures, shift_ends = 1.0, 0, time.monotonic() + _SHIFT
    while appointed(workspace) == tag:
        began, signs = time.monotonic(), _signs(workspace, scheduler, batches)
        try:
            campaigns, identities = recall.ordered(open_campaigns(workspace))
            progress = runner.advance(Request(campaigns, Mode(), identities), as_follower=True)
        except SupersededError:
            continue
        except (RoostError, OSError) as error:
            failures += 1
            if failures > _MOST_FAILURES:
                raise
            log.warning("%s", error)
            time.sleep(min(2**failures, _LONGEST_REST))
            continue
        failures = 0
        for course in progress.courses.values():
            for action in course.actions():
                log.info("%s", action)
        batches = {batch_of(record.job) for course in progress.courses.values() for record in course.ledger.queued()}

        # A job's last event comes a moment before it leaves the queue, so it looks again, ever less often.
        busy_for = time.monotonic() - began
        for glance in range(int((busy_for + rest) / _GLANCE)):
            if appointed(workspace) != tag:
                return 0
            if glance * _GLANCE > busy_for and _signs(workspace, scheduler, batches) != signs:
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
    starts = (standing.start for course in progress.courses.values() for standing in course.starting)
    if any(start and start.not_before for start in starts):
        return []
    return [job for name, job in progress.jobs.items() if batch_of(name) != FOLLOWER]


def _signs(workspace: Workspace, scheduler: Scheduler, batches: set[str]) -> list[object]:
    """Changes when a job's state does, and when a run writes to a ledger."""
    written = [workspace.ledger(name).stat().st_mtime_ns for name in workspace.campaigns()]
    return [written, *(scheduler.signs_of_life(workspace.batches / tag) for tag in sorted(batches))]


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    raise SystemExit(follow(Home(Path(sys.argv[1])), Workspace(Path(sys.argv[2])), *sys.argv[3:]))
