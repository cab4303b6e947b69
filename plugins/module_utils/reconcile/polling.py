"""A later call of a waiting run. It takes a step only if no follower does, and something has changed."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass

from ..disk import BusyError, locked
from ..errors import RoostError
from ..model.jobs import FOLLOWER, Job, JobState, job_name
from ..schedulers.base import Scheduler
from ..store.layout import Home, Workspace
from . import bulletins, follower
from .mode import Mode
from .recall import Recall
from .step import Progress, Reconciler, Request

_LONGEST_SILENCE, _PAUSE = 120, 5  # seconds


@dataclass(frozen=True)
class Glance:
    bulletins: dict[str, bulletins.Bulletin]
    followed: bool


class _SilenceError(RoostError):
    """The queue could not be read."""


@dataclass(frozen=True)
class Poller:
    home: Home
    workspace: Workspace
    scheduler: Scheduler
    use_follower: bool
    may_glance: bool
    patience: float  # for the lock

    def poll(self, identities: Mapping[str, str]) -> Glance | Progress:
        """A scheduler that answers gets at most one query. One that is being restarted is waited for."""
        deadline = time.monotonic() + _LONGEST_SILENCE * self.may_glance
        while True:
            try:
                return self._poll(identities)
            except _SilenceError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(_PAUSE)

    def _poll(self, identities: Mapping[str, str]) -> Glance | Progress:
        workspace = self.workspace
        posted = bulletins.under_way(workspace, identities) if self.may_glance else {}
        try:
            with locked(workspace.lock, patience=0 if posted else self.patience):
                jobs = self._observe()
                if posted and (posted := bulletins.under_way(workspace, identities)):
                    latest = max(posted.values(), key=lambda bulletin: bulletin.at)
                    if _follower_runs(workspace, jobs) or latest.outlook.holds(workspace, jobs):
                        return Glance(posted, follower.is_at_work(jobs))
                campaigns, ordered = Recall(self.home, workspace).ordered(identities)
                request = Request(campaigns, Mode(), {**ordered, **identities}, use_follower=self.use_follower)
                return Reconciler(self.home, workspace, self.scheduler).step(request, jobs)
        except BusyError:
            if not posted:
                raise
            return Glance(posted, followed=True)  # somebody is taking the step

    def _observe(self) -> dict[str, Job]:
        try:
            return self.scheduler.observe()
        except RoostError as error:
            raise _SilenceError(str(error)) from error


def _follower_runs(workspace: Workspace, jobs: Mapping[str, Job]) -> bool:
    job = jobs.get(job_name(FOLLOWER, follower.appointed(workspace) or ""))
    return job is not None and job.state is JobState.RUNNING
