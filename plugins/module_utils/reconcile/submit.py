"""Handing tasks to the scheduler."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..job.disk_request import app_bytes, file_bytes, input_bytes, job_disk, megabytes
from ..job.files import Call, has_inputs, job_files, job_seconds, new_batch_folder, work_seconds
from ..job.values import parent_lists
from ..model.jobs import Job, JobState, job_name
from ..planner.licences import RUNTIME_FILE
from ..planner.packing import SubmitGroup
from ..planner.status import Dependencies, NextAttempt, TaskStatus
from ..schedulers.base import Batch, Scheduler
from ..store.layout import Workspace, new_tag
from ..store.ledger import Ledger, Record, State
from ..store.manifest import File
from ..tasks.resolve import ResolvedCampaign
from .provenance import ORIGIN_FILE, batch_origin


def submit(
    lot: SubmitGroup,
    resolved: ResolvedCampaign,
    results: Mapping[str, Path],
    ledger: Ledger,
    workspace: Workspace,
    scheduler: Scheduler,
) -> dict[str, Job]:
    """Record the intent, then submit jobs that bear its tag: after a crash between the two, the queue tells.

    `results` says where each parent campaign keeps its results.
    """
    tag = new_tag()
    folder = workspace.batches / tag
    try:
        carried = _write_jobs(folder, lot, resolved, results)
        carried += app_bytes(resolved.build.archive, is_compiled=resolved.launch.carried)
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)  # so that a full disk is no fuller for the attempt
        raise

    longest, restarts = max(map(len, lot.packs)), resolved.launch.restarts
    limit = job_seconds(lot.resources.time, longest, restarts=restarts)
    name, archive = resolved.campaign.name, resolved.build.archive
    disk = job_disk(lot.resources, longest, megabytes(carried), lot.slots, lot.result)
    request = replace(lot.resources, time=limit, disk=disk)
    batch = Batch(tag, name, folder, archive, len(lot.packs), request, has_inputs(resolved), lot.avoid, lot.is_retry)
    work = work_seconds(lot.resources.time, longest, restarts=restarts)
    batch = replace(batch, runtime=resolved.runtime_key, work_seconds=work)

    intents = [
        [
            _intent(standing, job_name(tag, number), slot, len(pack), lot, batch, resolved, ledger)
            for slot, standing in enumerate(pack)
        ]
        for number, pack in enumerate(lot.packs)
    ]
    ledger.commit(record for pack in intents for record in pack)
    ids = scheduler.submit(batch)
    queued = [replace(record, job_id=job_id) for pack, job_id in zip(intents, ids) for record in pack]
    totals = ledger.totals
    ledger.commit(queued, submitted=totals["submitted"] + len(queued), jobs=totals["jobs"] + len(ids))
    return {job_name(tag, number): Job(job_id, JobState.IDLE) for number, job_id in enumerate(ids)}


def _write_jobs(folder: Path, lot: SubmitGroup, resolved: ResolvedCampaign, results: Mapping[str, Path]) -> int:
    """Return the most bytes that any job's inputs take on its worker, with the copies of the task that is running."""
    new_batch_folder(folder, resolved.snapshot.manifest)
    (folder / RUNTIME_FILE).write_text(resolved.launch.runtime or "", "utf-8")
    (folder / ORIGIN_FILE).write_bytes(batch_origin(resolved, (standing for pack in lot.packs for standing in pack)))

    inheritances: dict[int, tuple[dict[str, File], dict[str, bytes]]] = {}
    most = 0
    for number, pack in enumerate(lot.packs):
        for standing in pack:
            if id(standing.family) not in inheritances:
                inheritances[id(standing.family)] = _inheritance(standing.family, resolved, results)
        calls = [Call(standing.spec, *inheritances[id(standing.family)]) for standing in pack]
        if has_inputs(resolved):
            (folder / f"{number}.in").mkdir()
        carried = max(map(input_bytes, calls))
        for name, contents in job_files(str(number), calls, resolved, lot.resources.time).items():
            if isinstance(contents, Path):
                (folder / name).symlink_to(contents)
                carried += file_bytes(contents)
            else:
                with open(folder / name, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
                    stream.write(contents)  # for the owner alone: an app's environment may hold secrets
                carried += len(contents)
        most = max(most, carried)
    return most


def _inheritance(
    family: Dependencies, resolved: ResolvedCampaign, results: Mapping[str, Path]
) -> tuple[dict[str, File], dict[str, bytes]]:
    files: dict[str, File] = {}
    lists: dict[str, bytes] = {}
    for campaign, parents in family.parents.items():
        for parent in parents:
            for name, (*_stat, sha256) in ((parent.record and parent.record.files) or {}).items():
                files[f"{campaign}/{parent.label}/{name}"] = File(sha256, results[campaign] / parent.label / name)
        tasks = [replace(parent.spec.task, params=parent.params) for parent in parents]
        lists |= parent_lists(campaign, tasks, text_as_bytes=resolved.launch.dispatched)
    return files, lists


def _intent(
    standing: TaskStatus,
    job: str,
    slot: int,
    pack: int,
    lot: SubmitGroup,
    batch: Batch,
    resolved: ResolvedCampaign,
    ledger: Ledger,
) -> Record:
    start, earlier = standing.start or NextAttempt("new"), ledger.records.get(standing.label)
    return Record(
        standing.label,
        State.QUEUED,
        standing.key or {},
        resolved.resources,
        job,
        attempts=start.attempt,
        slot=slot,
        pack=pack,
        most_pack=start.most_pack,
        retry=resolved.retry,
        memory=lot.resources.memory,
        disk=batch.resources.disk,
        time=lot.resources.time,
        avoid=list(lot.avoid),
        tried=[dict(failure) for failure in start.tried],
        ran=earlier.ran if earlier else [],
        refused_since=start.refused_since,
    )
