"""Handing tasks to the scheduler."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..home import Workspace, new_tag
from ..schedulers.base import Batch, Job, JobState, Scheduler, job_name
from ..shipping import File
from .jobfiles import Call, has_inputs, job_files, job_seconds, new_batch_folder, work_seconds
from .ledger import Ledger, Record, State
from .licences import RUNTIME_FILE
from .manifest import parent_lists
from .packing import Lot
from .provenance import ORIGIN_FILE, batch_origin
from .scratch import app_bytes, file_bytes, input_bytes, job_disk, megabytes
from .standing import Family, Standing, Start
from .wanted import Wanted


def submit(
    lot: Lot, wanted: Wanted, results: Mapping[str, Path], ledger: Ledger, workspace: Workspace, scheduler: Scheduler
) -> dict[str, Job]:
    """Record the intent, then submit jobs that bear its tag: after a crash between the two, the queue tells.

    `results` says where each parent campaign keeps its results.
    """
    tag = new_tag()
    folder = workspace.batches / tag
    try:
        carried = _write_jobs(folder, lot, wanted, results)
        carried += app_bytes(wanted.build.archive, is_compiled=wanted.launch.carried)
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)  # so that a full disk is no fuller for the attempt
        raise

    longest, restarts = max(map(len, lot.packs)), wanted.launch.restarts
    limit = job_seconds(lot.resources.time, longest, restarts=restarts)
    name, archive = wanted.campaign.name, wanted.build.archive
    disk = job_disk(lot.resources, longest, megabytes(carried), lot.slots, lot.result)
    request = replace(lot.resources, time=limit, disk=disk)
    batch = Batch(tag, name, folder, archive, len(lot.packs), request, has_inputs(wanted), lot.avoid, lot.is_retry)
    work = work_seconds(lot.resources.time, longest, restarts=restarts)
    batch = replace(batch, runtime=wanted.runtime_key, work_seconds=work)

    intents = [
        [
            _intent(standing, job_name(tag, number), slot, len(pack), lot, batch, wanted, ledger)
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


def _write_jobs(folder: Path, lot: Lot, wanted: Wanted, results: Mapping[str, Path]) -> int:
    """Return the most bytes that any job's inputs take on its worker, with the copies of the task that is running."""
    new_batch_folder(folder, wanted.wish.shipment)
    (folder / RUNTIME_FILE).write_text(wanted.launch.runtime or "", "utf-8")
    (folder / ORIGIN_FILE).write_bytes(batch_origin(wanted, (standing for pack in lot.packs for standing in pack)))

    inheritances: dict[int, tuple[dict[str, File], dict[str, bytes]]] = {}
    most = 0
    for number, pack in enumerate(lot.packs):
        for standing in pack:
            if id(standing.family) not in inheritances:
                inheritances[id(standing.family)] = _inheritance(standing.family, wanted, results)
        calls = [Call(standing.goal, *inheritances[id(standing.family)]) for standing in pack]
        if has_inputs(wanted):
            (folder / f"{number}.in").mkdir()
        carried = max(map(input_bytes, calls))
        for name, contents in job_files(str(number), calls, wanted, lot.resources.time).items():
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
    family: Family, wanted: Wanted, results: Mapping[str, Path]
) -> tuple[dict[str, File], dict[str, bytes]]:
    files: dict[str, File] = {}
    lists: dict[str, bytes] = {}
    for campaign, parents in family.parents.items():
        for parent in parents:
            for name, (*_stat, sha256) in ((parent.record and parent.record.files) or {}).items():
                files[f"{campaign}/{parent.label}/{name}"] = File(sha256, results[campaign] / parent.label / name)
        tasks = [replace(parent.goal.task, params=parent.params) for parent in parents]
        lists |= parent_lists(campaign, tasks, text_as_bytes=wanted.launch.dispatched)
    return files, lists


def _intent(
    standing: Standing, job: str, slot: int, pack: int, lot: Lot, batch: Batch, wanted: Wanted, ledger: Ledger
) -> Record:
    start, earlier = standing.start or Start("new"), ledger.records.get(standing.label)
    return Record(
        standing.label,
        State.QUEUED,
        standing.key or {},
        wanted.resources,
        job,
        attempts=start.attempt,
        slot=slot,
        pack=pack,
        most_pack=start.most_pack,
        retry=wanted.retry,
        memory=lot.resources.memory,
        disk=batch.resources.disk,
        time=lot.resources.time,
        avoid=list(lot.avoid),
        tried=[dict(failure) for failure in start.tried],
        ran=earlier.ran if earlier else [],
        refused_since=start.refused_since,
    )
