"""The job that runs an app's `build` on a worker. What that leaves is added to the app's archive."""

from __future__ import annotations

import posixpath
import re
import shutil
import tarfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..disk import replacing, tail
from ..engines.builds import ensure_builds
from ..engines.path_folders import WORKER
from ..errors import RoostError
from ..home import Home, Workspace, new_tag
from ..schedulers.base import Scheduler, job_name
from ..spec.campaigns import Campaign
from ..spec.resources import Resources
from ..spec.tasks import Task
from . import endings
from .delivery import unpack
from .jobfiles import Call, job_files, job_seconds, new_batch_folder
from .orders import Wish
from .single_job import batch_for, serial, state_of
from .wanted import Goal, Wanted, want_without_tasks

_LEAST_SECONDS = 900
_SHOWN_LINES = 30
_COMPILER_FAILED = re.compile(r"building exited with failure status|Error using mex|\berror: ")

Announce = Callable[[str], None]


def lacking_builds(wish: Wish, campaigns: Sequence[Campaign], home: Home, workspace: Workspace) -> list[Wanted]:
    """Each with the first campaign that needs it, whose request it gets."""
    forecast, lacking = Wish(wish.variables, wish.shipment.copy()), dict[Path, Wanted]()
    for campaign in (each for each in campaigns if each.app.build and not each.app.is_compiled):
        wanted = want_without_tasks(forecast, campaign.name, home, workspace, dry_run=True)
        if not wanted.build.archive.exists() and not wanted.build.contents.lacking:
            lacking.setdefault(wanted.build.archive, wanted)
    return list(lacking.values())


def action_of(wanted: Wanted) -> str:
    return f"Run {wanted.campaign.app.build} on a worker, to build the app {wanted.campaign.app.name}"


def run_builds(lacking: Sequence[Wanted], workspace: Workspace, scheduler: Scheduler, announce: Announce) -> str | None:
    """Say what to wait for, or complete the archives. The caller has the lock, so two runs share one job.

    `scheduler` is that of the folder `workspace.builds`, so these jobs are not taken for the project's own.
    """
    own, waiting = Workspace(workspace.builds), []
    for wanted in (each for each in lacking if not each.build.archive.exists()):
        app, note = wanted.campaign.app, own.batches / f"{wanted.build.archive.stem}.tag"
        if not note.exists():
            ensure_builds(
                replace(wanted.wish.project, apps={app.name: app}), wanted.wish.shipment, workspace, dry_run=False
            )
            _submit(wanted, note, scheduler)
        name = job_name(note.read_text(), 0)
        if job := scheduler.observe().get(name):
            remedy = f"Mend that, or {wanted.campaign.where}.resources."
            try:
                state = state_of(job, f"run {app.where}.build", remedy, scheduler)
            except RoostError:
                note.unlink()
                raise
            waiting.append(f"Job {job.id} builds the app {app.name} with {app.build}. It is {state}.")
        else:
            try:
                _collect(wanted, name, own, announce)
            finally:
                note.unlink()
    return " ".join(waiting) or None


def _request(wanted: Wanted) -> Resources:
    usual = wanted.campaign.resources
    return replace(serial(usual), cpus=usual.cpus, time=usual.time and max(usual.time, _LEAST_SECONDS))


def _submit(wanted: Wanted, note: Path, scheduler: Scheduler) -> None:
    """It is a task that starts beside the build function, and whose outputs are all that it writes."""
    campaign, build, request = wanted.campaign, wanted.build, _request(wanted)
    workdir = build.contents.analysis.build_folder
    app = replace(campaign.app, entry=campaign.app.build, init="", workdir=workdir)
    task = Task("build", {}, 0, [], {}, {}, {}, [posixpath.relpath("*", workdir)], {})
    as_a_task = replace(
        wanted,
        campaign=replace(campaign, app=app, resources=request, inputs={}, templates={}, needs=[], returns=[]),
        build=replace(build, archive=build.sources, contents=build.contents.for_a_function()),
    )
    folder = note.with_name(new_tag())
    limit = replace(request, time=job_seconds(request.time, 1))
    if not (batch := batch_for(wanted, f"build-{app.name}", folder, build.sources, limit, scheduler)):
        raise RoostError(
            f"{app.where}.build: expected a worker that can meet {campaign.where}.resources, found none. Lower them."
        )
    new_batch_folder(folder, wanted.wish.shipment)
    for name, contents in job_files("0", [Call(Goal(task, {}, ""))], as_a_task, request.time).items():
        with replacing(folder / name, 0o600) as stream:
            stream.write(contents if isinstance(contents, bytes) else contents.read_bytes())
    note.write_text(folder.name)
    scheduler.submit(batch)


def _collect(wanted: Wanted, job: str, own: Workspace, announce: Announce) -> None:
    app, folder = wanted.campaign.app, own.job(job)
    if (marks := unpack(own.delivery(job), folder, 1)) is None:
        raise RoostError(f"{app.where}.build: its job left no record. The log is in {folder.parent}. Run again.")
    made = sorted(path for path in (folder / "tasks/0").glob("*") if path.name != WORKER)
    logs = [tail(folder / "0" / name, 65536) for name in ("stdout.txt", "stderr.txt")]
    printed = "\n".join(line for log in logs for line in log.strip().splitlines()[-_SHOWN_LINES:])
    problem = endings.fault(marks, 0, folder, _request(wanted).time)
    if problem or not any(file.is_file() for path in made for file in (path, *path.rglob("*"))):
        found = f"{problem.cause}: {problem.detail}" if problem else "that it left none"
        raise RoostError(
            f"{app.where}.build: expected {app.build} to add files to the app, found {found}. Mend it, or what it "
            f"compiles. Its logs are in {folder / '0'}, and end:\n{printed}"
        )
    if _COMPILER_FAILED.search("\n".join(logs)):  # it may have tried another way
        announce(f"{app.where}.build: {app.build} went on after a compiler had failed. It printed:\n{printed}")
    with replacing(wanted.build.archive) as stream, tarfile.open(fileobj=stream, mode="w") as whole:
        with tarfile.open(wanted.build.sources) as sources:
            for member in sources:
                whole.addfile(member, sources.extractfile(member))
        for path in made:
            whole.add(path, path.name)
    shutil.rmtree(folder.parent)
