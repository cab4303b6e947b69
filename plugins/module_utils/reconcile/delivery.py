"""The records of a job's tasks, from what it has delivered or what the scheduler says of its end."""

from __future__ import annotations

import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..disk import move
from ..job import diagnosis, periods, placement
from ..job.archive import unpack
from ..job.printed import Printed
from ..model.causes import Problem
from ..model.jobs import REPORT_SUFFIX, Ending
from ..model.records import Record, State
from ..schedulers.base import Scheduler
from ..store import results
from ..store.layout import Workspace

# These befall a whole job, and do not say which of its tasks was to blame.
_OF_A_WHOLE_PACK = ("out_of_memory", "out_of_disk", "time_limit", "input_transfer", "held", "over_limit")


def records_of_ended_job(
    pack: Sequence[Record], campaign: str, workspace: Workspace, scheduler: Scheduler
) -> list[Record]:
    """`pack` has the queued records of one job, which has left the queue."""
    name = pack[0].job
    if workspace.delivery(name).exists():
        return [_if_out_of_memory(record, workspace, scheduler) for record in delivered(pack, campaign, workspace)]
    ending = scheduler.ending(name)
    gone = (undelivered(_ended_by(ending, periods.as_gone(record, ending))) for record in pack)
    return _with_last_words(gone, workspace.job(name))


def delivered(pack: Sequence[Record], campaign: str, workspace: Workspace) -> list[Record]:
    """The new records of a job's tasks. The delivery is left, so that this can be done again after a crash."""
    job = pack[0].job
    folder = workspace.job(job)
    marks = unpack(workspace.delivery(job), folder, pack[0].pack)
    if marks is None:
        cut = Problem("lost", f"Job {pack[0].job_id} was ended before it could deliver")
        gone = (periods.as_gone(record, None) for record in pack)
        news = (undelivered(record) if record.problem else _of_a_pack(record, cut) for record in gone)
        return _with_last_words(news, folder)

    folder.with_suffix(REPORT_SUFFIX).unlink(missing_ok=True)
    records = []
    for queued in pack:
        used = diagnosis.usage(marks[str(queued.slot)])
        used["started"] = used["started"] or time.time()
        record = replace(queued, worker=" ".join(marks["job"].get("worker", ())), problem=None, **used)
        record = periods.as_delivered(record, f"{folder}/{record.slot}")
        made, kept = folder / f"tasks/{record.slot}", results.aside(record, campaign, workspace)
        if kept.exists():  # from a collection that was interrupted
            shutil.rmtree(kept, ignore_errors=True)
        if has_outputs := made.exists():  # also those of a task that then failed, which may have taken days
            move(made, kept)
        if problem := diagnosis.fault(marks, record.slot, folder, record.time):
            if has_outputs:
                problem = replace(problem, detail=f"{problem.detail.rstrip('.')}. Its outputs are kept in {kept}")
            whole = "altered_input" in marks["job"]
            records.append(
                _of_a_pack(record, problem) if whole else replace(record, state=State.FAILED, problem=problem)
            )
            continue
        if not has_outputs:
            kept.mkdir(parents=True)
        files, result = results.fingerprints(kept)
        found = placement.findings(folder / str(record.slot))
        records.append(replace(record, state=State.DELIVERED, files=files, result=result, placement=found))
    for part in ("tasks", "logs"):
        shutil.rmtree(folder / part, ignore_errors=True)
    return records


def undelivered(record: Record) -> Record:
    problem = record.problem
    if problem and problem.cause in _OF_A_WHOLE_PACK:
        return _of_a_pack(record, problem)
    if problem and problem.cause != "withdrawn":
        return replace(record, state=State.FAILED)
    if problem or record.job_id is None:  # Roost's own doing
        return _uncharged(record, problem or Problem("withdrawn", "its submission was interrupted"))
    lost = Problem("lost", f"Job {record.job_id} left the queue without a result")
    return replace(record, state=State.FAILED, problem=lost)


def _with_last_words(records: Iterable[Record], job: Path) -> list[Record]:
    """What the job last printed is a task's own only if that was alone."""
    return [
        replace(record, problem=replace(record.problem, detail=Printed.by_job(job).after(record.problem.detail)))
        if record.state is State.FAILED and record.problem and record.pack == 1
        else record
        for record in records
    ]


def _ended_by(ending: Ending | None, record: Record) -> Record:
    if ending is None or record.problem:
        return record
    return replace(record, problem=Problem(ending.cause, f"Job {record.job_id} was ended: {ending.reason}"))


def _if_out_of_memory(record: Record, workspace: Workspace, scheduler: Scheduler) -> Record:
    """The kernel may kill a task for the job's memory, and leave the wrapper to deliver."""
    was_killed = record.problem is not None and record.problem.kind == "SIGKILL"
    if was_killed and (ending := scheduler.ending(record.job)) and ending.cause == "out_of_memory":
        printed = Printed.by_task(Path(workspace.attempt_folder(record.job, record.slot)))
        return _ended_by(replace(ending, reason=printed.after(ending.reason)), replace(record, problem=None))
    return record


def _of_a_pack(record: Record, problem: Problem) -> Record:
    """Smaller packs find the culprit. Only a task that was alone is charged."""
    if record.pack == 1:
        return replace(record, state=State.FAILED, problem=problem)
    split = Problem("withdrawn", f"its pack failed as a whole, with {problem.cause}")
    return replace(_uncharged(record, split), most_pack=max(1, record.pack // 4))


def _uncharged(record: Record, problem: Problem) -> Record:
    return replace(record, state=State.PENDING, problem=problem, attempts=record.attempts - 1)


def remove_job_files(job: str, workspace: Workspace) -> None:
    """Called once the job's records are stored."""
    for suffix in (".tar", ".sh", ".mat"):
        workspace.job(job).with_suffix(suffix).unlink(missing_ok=True)
    shutil.rmtree(workspace.job(job).with_suffix(".in"), ignore_errors=True)
