"""The job that lists a toolbox which the workers have and the submit host has not."""

from __future__ import annotations

import os
import shutil
import tarfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from ..errors import RoostError, listing
from ..job.files import shell_array
from ..model.jobs import job_name
from ..reconcile.fingerprints import has_seen_files
from ..schedulers.base import Scheduler
from ..store.layout import Workspace, new_tag
from ..tasks.resolve import ResolvedCampaign
from ..tracking.changes import LARGEST_READ
from ..tracking.scan import DANGLING, FILE, FOLDER, IGNORED, Scan, Stat, Tracked, is_below
from .project import Arrival
from .single_job import batch_for, serial, state_of, submit

_SECONDS, _MEGABYTES = 900, 500
_KINDS = {"f": FILE, "d": FOLDER, "l": DANGLING}
_REMEDY = "Mend that, or the campaign's resources; or list the path in its untracked, or give the app a version."
_ABANDONED = 7 * 86400  # seconds, after which no run waits for a job


class Unseen(NamedTuple):
    resolved: ResolvedCampaign  # whose request says on which workers to look
    paths: list[Tracked]


def unseen_paths(arrival: Arrival) -> dict[str, Unseen]:
    """By campaign. Until a job has looked at them, they count as they last did."""
    scans, unseen = arrival.snapshot.manifest.scans, {}
    for resolved in arrival.preview(lambda app: app.command or app.toolboxes or app.library_path):
        if paths := [each for each in resolved.on_workers if each not in scans and not _is_here(each.path)]:
            scans |= dict.fromkeys(paths)
            unseen[resolved.campaign.name] = Unseen(resolved, paths)
    return unseen


def scan_on_workers(
    unseen: Mapping[str, Unseen], tags: dict[str, str], workspace: Workspace, scheduler: Scheduler
) -> str | None:
    """Submit the jobs that `tags` lacks, and add them to it. Say what to wait for, or give the manifest their scans.

    `scheduler` is that of the folder `workspace.tracked`, so these jobs are not taken for the project's own.
    """
    own = Workspace(workspace.tracked)
    for name in unseen.keys() - tags.keys():
        if tag := _submit(*unseen[name], own, scheduler):
            tags[name] = tag
    jobs = scheduler.observe()
    sent = {job_name(tags[name], 0): each for name, each in unseen.items() if name in tags}
    for name in sorted(sent.keys() & jobs.keys()):
        job, paths = jobs[name], listing(each.path for each in sent[name].paths)
        state = state_of(job, f"look at {paths}", _REMEDY, scheduler)
        return f"The submit host cannot see {paths}, so job {job.id} takes its fingerprint. It is {state}."
    for name, each in sent.items():
        each.resolved.snapshot.manifest.scans.update(_delivered(each.paths, name, own, workspace))
    for folder in own.batches.glob("*"):
        with suppress(OSError):  # another run has been quicker
            if folder.name in tags.values() or time.time() - folder.stat().st_mtime > _ABANDONED:
                shutil.rmtree(folder)
    return None


def _is_here(path: str) -> bool:
    """An empty folder is a mount point, more likely than not."""
    try:
        return os.access(path, os.R_OK) and (not os.path.isdir(path) or bool(os.listdir(path)))
    except OSError:
        return False


def _submit(resolved: ResolvedCampaign, paths: Sequence[Tracked], own: Workspace, scheduler: Scheduler) -> str | None:
    """Return its tag, or None if no worker could take it, which the campaign's own tasks then report."""
    usual = resolved.campaign.resources
    memory, disk = min(usual.memory, _MEGABYTES), min(usual.disk, _MEGABYTES)
    request, folder = replace(serial(usual), memory=memory, disk=disk, time=_SECONDS), own.batches / new_tag()
    if not (batch := batch_for(resolved, "fingerprint", folder, folder / "app", request, scheduler)):
        return None
    script = resolved.snapshot.manifest.worker()["fingerprint.sh"].path.read_bytes()
    arrays = [shell_array("paths", [each.path for each in paths]), shell_array("ignored", IGNORED)]
    settings = "\n".join([*arrays, f"largest={LARGEST_READ}\n"]).encode()
    submit(batch, {"job.sh": script, "0.sh": settings, "0.mat": b"", "app": b""}, scheduler)
    return batch.tag


def _delivered(paths: Sequence[Tracked], job: str, own: Workspace, workspace: Workspace) -> dict[Tracked, Scan]:
    try:
        with tarfile.open(own.delivery(job)) as archive:
            texts = {each.name: os.fsdecode(read.read()) for each in archive if (read := archive.extractfile(each))}
        scans = {each: _parse(each, texts[f"{k}.stats"], texts[f"{k}.sums"]) for k, each in enumerate(paths)}
        worker = texts["worker"].strip()
    except (OSError, tarfile.TarError, KeyError, ValueError) as error:
        raise RoostError(
            f"The job that was to look at {listing(each.path for each in paths)} left no list of files. Its log is in "
            f"{own.job(job).parent}. Run again."
        ) from error
    for tracked, found in scans.items():
        if all(each.kind != FILE for each in found.values()) and has_seen_files(workspace, tracked.name):
            raise RoostError(
                f"{tracked.path}: expected the files that were there before, found none on the submit host or on "
                f"{worker}. Is its disk mounted? {_REMEDY}"
            )
    return scans


def _parse(tracked: Tracked, stats: str, sums: str) -> Scan:
    sha256 = {line[66:]: line[:64] for line in sums.split("\0")}
    real, *lines = stats.split("\0")[:-1]
    found = {}
    for line in lines:
        kind, size, mtime, ctime, inode, path = line.split(" ", 5)
        if kind in _KINDS and not any(is_below(path, other) for other in tracked.without):
            written, changed = (int(Decimal(seconds) * 10**9) for seconds in (mtime, ctime))
            target = "" if real == tracked.path else real + path.removeprefix(tracked.path)
            length = int(size) if kind == "f" else 0
            found[path] = Stat(_KINDS[kind], length, written, changed, int(inode), target, sha256.get(path, ""))
    return dict(sorted(found.items()))
