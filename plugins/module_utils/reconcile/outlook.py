"""Knowing, without expanding a campaign or reading its ledger, that a step would find nothing new."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from ..disk import digest
from ..model.jobs import FOLLOWER, Job, batch_of
from ..store.layout import Workspace

# What a step asks of the pool and the clock can change unseen. Taking one this rarely costs under 1% of a core.
_SECONDS_A_TASK = 0.005
_LONGEST = 600


@dataclass(frozen=True)
class Outlook:
    """What a step left behind."""

    queue: str = ""
    ledgers: str = ""
    until: float = 0

    @classmethod
    def of(cls, workspace: Workspace, jobs: Mapping[str, Job], tasks: int, next_start: float = math.inf) -> Outlook:
        until = min(time.time() + min(tasks * _SECONDS_A_TASK, _LONGEST), next_start)
        return cls(_queue_stamp(jobs), ledger_stamp(workspace, workspace.campaigns()), until)

    def holds(self, workspace: Workspace, jobs: Mapping[str, Job]) -> bool:
        """The caller has the lock, and has just read the queue."""
        now = (_queue_stamp(jobs), ledger_stamp(workspace, workspace.campaigns()))
        return time.time() < self.until and (self.queue, self.ledgers) == now


def ledger_stamp(workspace: Workspace, campaigns: Iterable[str]) -> str:
    """Changes with anything that is written to these ledgers and orders."""
    files = []
    for name in campaigns:
        with suppress(FileNotFoundError), os.scandir(workspace.ledger(name)) as entries:
            for entry in entries:
                stat = entry.stat()
                files.append([name, entry.name, stat.st_ino, stat.st_size, stat.st_mtime_ns])
    return digest(sorted(files))


def _queue_stamp(jobs: Mapping[str, Job]) -> str:
    return digest({name: [job.state.value, job.cause] for name, job in jobs.items() if batch_of(name) != FOLLOWER})
