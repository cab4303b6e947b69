"""Appointing and retiring the follower: the one job of a project that advances it while the controller is away.

Both happen under the project's lock, so work that is added as a follower leaves gets a new one.
"""

from __future__ import annotations

import math
import os
import shlex
import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from ..disk import digest, text_if_any, write_file
from ..errors import RoostError, time_text
from ..model.causes import Problem
from ..model.jobs import FOLLOWER, Job, JobState, batch_of, job_name
from ..schedulers.base import Scheduler
from ..schedulers.environment import FOR_THE_FOLLOWER
from ..store.layout import Home, Workspace, new_tag
from .campaign import CampaignReconciler

_LIBRARY = Path(__file__).parents[1]
_STARTS_WITHIN = 120  # seconds
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", *FOR_THE_FOLLOWER)


def appointed(workspace: Workspace) -> str:
    """The tag of the current follower, if any. Any other that is still running leaves."""
    return text_if_any(workspace.follower / "appointed")


def is_at_work(jobs: Mapping[str, Job]) -> bool:
    at_work = (JobState.IDLE, JobState.RUNNING)
    return any(batch_of(name) == FOLLOWER and job.state in at_work for name, job in jobs.items())


def ensure(own: CampaignReconciler, home: Home, *, replace_failed: bool) -> Problem | None:
    """See that a follower of this version of Roost is in the queue, and in `own.jobs`. Return any trouble."""
    resolved, workspace, scheduler, jobs = own.resolved, own.resolved.workspace, own.scheduler, own.jobs
    version = digest([str(home.python_env.resolve()), resolved.snapshot.manifest.listing["own"]["library"]])
    tag = appointed(workspace)
    job = jobs.get(job_name(FOLLOWER, tag))
    if job and tag.endswith(version) and job.state is not JobState.LEAVING:
        if job.state is JobState.IDLE and (waited := time.time() - (job.waits_since or math.inf)) > _STARTS_WITHIN:
            return _trouble(f"job {job.id} has not started in {time_text(waited)}. {job.reason}".rstrip(". "))
        if job.state is not JobState.HELD:
            return None
        if not replace_failed:
            return _trouble(f"job {job.id} is held ({job.reason}). Its log is {workspace.follower / 'log.txt'}")

    retire(workspace, scheduler, jobs)
    code = workspace.follower / version
    if _LIBRARY.is_dir():  # a copy, with what Python has compiled, outlives a new Python environment
        shutil.copytree(_LIBRARY, code / "roost", dirs_exist_ok=True)
    else:
        shutil.unpack_archive(_LIBRARY.parent, code, "zip")
    write_file(code / "run.sh", _script(code, home, workspace, scheduler), mode=0o777)
    tag = f"{new_tag()}-{version}"
    write_file(workspace.follower / "appointed", tag)
    try:
        job_id = scheduler.submit_follower(tag, code / "run.sh", resolved.campaign.resources)
    except RoostError as error:
        return _trouble(str(error))
    jobs[job_name(FOLLOWER, tag)] = Job(job_id, JobState.IDLE)
    return None


def retire(workspace: Workspace, scheduler: Scheduler, jobs: dict[str, Job]) -> None:
    """The caller holds the lock, so a follower among `jobs` is between two steps, and can be removed."""
    (workspace.follower / "appointed").unlink(missing_ok=True)
    if ids := [job.id for name, job in jobs.items() if batch_of(name) == FOLLOWER]:
        scheduler.remove(ids)


def _script(code: Path, home: Home, workspace: Workspace, scheduler: Scheduler) -> str:
    inherited = [f"{name}={os.environ[name]}" for name in _INHERITED if name in os.environ]
    python = [str(home.python), "-m", "roost.reconcile.follow", str(home.root), str(workspace.root)]
    command = shlex.join(["env", *inherited, f"PYTHONPATH={code}", *python, scheduler.name])
    return f'#!/bin/sh\nexec {command} "$1" >>{workspace.follower / "log.txt"} 2>&1\n'


def _trouble(reason: str) -> Problem:
    return Problem("no_follower", f"The project goes on only while a play waits for it. It has no follower: {reason}")
