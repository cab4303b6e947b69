"""Handing tasks to the scheduler."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ..job.disk_request import app_bytes, file_bytes, input_bytes, job_disk, megabytes
from ..job.files import Call, has_inputs, job_files, job_seconds, new_batch_folder, work_seconds
from ..job.values import parent_lists
from ..model.jobs import Job, JobState, Slot, job_name
from ..model.records import Record, State
from ..model.tasks import NextAttempt, TaskStatus
from ..schedulers.base import Batch
from ..spec.resources import Resources
from ..store.layout import new_tag
from ..store.manifest import File
from .campaign import CampaignReconciler
from .provenance import ORIGIN_FILE, batch_origin

RUNTIME_FILE = "runtime"  # in a batch's folder: the name of the runtime that its jobs use

Packs = Sequence[Sequence[TaskStatus]]
Others = Mapping[str, CampaignReconciler]


@dataclass(frozen=True)
class SubmitGroup:
    """What the jobs of one submit have in common."""

    resources: Resources  # of one task
    avoid: Sequence[str]
    is_retry: bool
    slots: Sequence[Slot]  # that they may use
    result: float  # MB of the largest result so far
    budget: int | None = None


def submit(packs: Packs, group: SubmitGroup, own: CampaignReconciler, others: Others) -> dict[str, Job]:
    """Record the intent, then submit jobs that bear its tag: after a crash between the two, the queue tells."""
    resolved, index, tag = own.resolved, own.index, new_tag()
    folder, archive = resolved.workspace.batches / tag, resolved.build.archive
    try:
        carried = _write_jobs(folder, packs, group, own, others) + app_bytes(
            archive, is_compiled=resolved.launch.carried
        )
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)  # so that a full disk is no fuller for the attempt
        raise
    longest, restarts, each = max(map(len, packs)), resolved.launch.restarts, group.resources
    disk = job_disk(each, longest, megabytes(carried), group.slots, group.result)
    request = replace(each, time=job_seconds(each.time, longest, restarts=restarts, budget=group.budget), disk=disk)
    batch = Batch(
        tag, own.name, folder, archive, len(packs), request, has_inputs(resolved), group.avoid, group.is_retry
    )
    work = work_seconds(each.time, longest, restarts=restarts, budget=group.budget)

    def intent(status: TaskStatus, job: str, slot: int, pack: int) -> Record:
        start = status.start or NextAttempt("new")
        return Record(
            status.task.label,
            State.QUEUED,
            status.key or {},
            resolved.resources,
            job,
            attempts=start.attempt,
            slot=slot,
            pack=pack,
            most_pack=start.most_pack,
            retry=resolved.retry,
            memory=each.memory,
            disk=disk,
            time=each.time,
            avoid=list(group.avoid),
            tried=[dict(failure) for failure in start.tried],
            ran=status.latest.ran if status.latest else [],
            refused_since=start.refused_since,
        )

    names = [job_name(tag, number) for number in range(len(packs))]
    records = [
        intent(status, name, slot, len(pack)) for name, pack in zip(names, packs) for slot, status in enumerate(pack)
    ]
    index.commit(records)
    ids = dict(
        zip(
            names,
            own.scheduler.submit(
                replace(batch, runtime=resolved.runtime_key, work_seconds=work, is_packed=longest > 1)
            ),
        )
    )
    for record in records:  # which nobody else has
        record.job_id = ids[record.job]
    index.commit(records, submitted=index.totals["submitted"] + len(records), jobs=index.totals["jobs"] + len(ids))
    return {name: Job(job_id, JobState.IDLE) for name, job_id in ids.items()}


def _write_jobs(folder: Path, packs: Packs, group: SubmitGroup, own: CampaignReconciler, others: Others) -> int:
    """Return the most bytes that any job's inputs take on its worker, with the copies of the task that is running."""
    resolved, specs, most = own.resolved, [], 0
    from_parents = cache(lambda groups: _from_parents(groups, own, others))
    new_batch_folder(folder, resolved.snapshot.manifest)
    (folder / RUNTIME_FILE).write_text(resolved.launch.runtime or "", "utf-8")
    for number, pack in enumerate(packs):
        calls = []
        for status in pack:
            specs.append(replace(own.maker.spec(own.maker.task(status.task)), key=status.key or {}))
            calls.append(Call(specs[-1], *from_parents(own.parents.groups_of(status.task))))
        if has_inputs(resolved):
            (folder / f"{number}.in").mkdir()
        carried = max(map(input_bytes, calls))
        for name, contents in job_files(
            str(number), calls, resolved, group.resources.time, budget=group.budget
        ).items():
            if isinstance(contents, Path):
                (folder / name).symlink_to(contents)
                carried += file_bytes(contents)
            else:
                with open(f"{folder}/{name}", "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
                    stream.write(contents)  # for the owner alone: an app's environment may hold secrets
                carried += len(contents)
        most = max(most, carried)
    (folder / ORIGIN_FILE).write_bytes(batch_origin(resolved, specs))
    return most


def _from_parents(
    groups: Sequence[str], own: CampaignReconciler, others: Others
) -> tuple[dict[str, File], dict[str, bytes]]:
    files: dict[str, File] = {}
    lists: dict[str, bytes] = {}
    for campaign, rows in own.parents.verified(groups):
        results, params = others[campaign].resolved.results, {}
        for row in rows:
            params[row.label] = row.params
            for name, (*_stat, sha256) in ((row.record and row.record.files) or {}).items():
                files[f"{campaign}/{row.label}/{name}"] = File(sha256, results / row.label / name)
        lists |= parent_lists(campaign, params, text_as_bytes=own.resolved.launch.dispatched)
    return files, lists
