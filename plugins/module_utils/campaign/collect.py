"""Finding out how a job ended, from the archive that `worker/job.sh` delivers."""

from __future__ import annotations

import json
import os
import shutil
import signal
import tarfile
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from ..disk import make_empty
from ..home import Workspace
from ..results.problems import Problem
from .ledger import Record, State
from .outputs import fingerprints

MOST_ATTEMPTS = 3
_NOT_THE_TASKS_FAULT = ("lost", "runtime_missing")
_LONGEST_DETAIL = 2000  # bytes of a task's own words
_SIGNALLED = 128  # a shell adds this to the number of the signal


def collect(record: Record, campaign: str, workspace: Workspace) -> Record:
    """The new record of a task whose job is not in the queue. Its delivery is left for the caller to delete."""
    attempt = workspace.attempt(record.job)
    outcome = _unpack(workspace.delivery(record.job), attempt)
    if outcome is None:
        return undelivered(record)
    record = replace(record, worker=_head(attempt / "worker.txt"), seconds=outcome["seconds"], problem=None)
    if problem := _fault(outcome, attempt, record.worker or "the worker"):
        return _unsuccessful(record, problem)
    outputs = workspace.aside(campaign, record.job, record.label)
    make_empty(outputs)
    (attempt / "files").replace(outputs)
    return replace(record, state=State.DELIVERED, files=fingerprints(outputs))


def undelivered(record: Record) -> Record:
    if record.problem and record.problem.cause == "held":
        return _unsuccessful(record, record.problem)
    if record.problem or record.job_id is None:  # Roost's own doing, so it costs the task no attempt
        problem = record.problem or Problem("withdrawn", "its submission was interrupted")
        return replace(record, state=State.PENDING, problem=problem, attempts=record.attempts - 1)
    return _unsuccessful(record, Problem("lost", f"Job {record.job_id} left the queue without a result"))


def _unsuccessful(record: Record, problem: Problem) -> Record:
    again = problem.cause in _NOT_THE_TASKS_FAULT and record.attempts < MOST_ATTEMPTS
    return replace(record, state=State.PENDING if again else State.FAILED, problem=problem)


def _unpack(delivery: Path, attempt: Path) -> dict[str, Any] | None:
    """Return the job's outcome. That is packed last, so a cut archive has none."""
    if not delivery.exists():
        return None
    make_empty(attempt)
    try:
        with tarfile.open(delivery, "r:") as archive:
            for member in archive:
                _extract(archive, member, attempt)
        outcome: dict[str, Any] = json.loads((attempt / "outcome.json").read_bytes())
    except (tarfile.TarError, FileNotFoundError, ValueError):
        return None
    (attempt / "files").mkdir(exist_ok=True)
    return outcome


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    """Only plain files and folders are taken, and only inside `folder`."""
    name = PurePosixPath(member.name)
    if name.is_absolute() or ".." in name.parts:
        return
    if member.isdir():
        (folder / name).mkdir(parents=True, exist_ok=True)
    elif member.isfile() and (contents := archive.extractfile(member)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as stream:
            shutil.copyfileobj(contents, stream)


def _fault(outcome: dict[str, Any], attempt: Path, worker: str) -> Problem | None:
    status = outcome["status"]
    printed = _tail(attempt / "stderr.txt")
    last_words = f". It printed: {printed}" if printed else ""
    if outcome["ending"] == "no_runtime":
        return Problem("runtime_missing", f"The runtime is not on {worker}{last_words}")
    if outcome["ending"] == "no_app":
        return Problem("lost", f"The app could not be unpacked on {worker}{last_words}")
    if outcome["ending"] == "time_limit":
        return Problem("time_limit", f"Stopped at its time limit, after {outcome['seconds']} s")
    if (attempt / "error.txt").exists():
        return Problem("error", _matlab_error(_head(attempt / "error.txt")))
    if status - _SIGNALLED in set(signal.Signals):
        return Problem("signal", f"Ended by {signal.Signals(status - _SIGNALLED).name}{last_words}")
    if status:
        return Problem("exit_status", f"Exited with status {status}{last_words}")
    if not outcome["packed"]:
        return Problem("missing_output", f"Its outputs could not all be read on {worker}{last_words}")
    return None


def _matlab_error(recorded: str) -> str:
    """The dispatcher records where, the identifier and the message, the first two on a line each."""
    where, identifier, message = [*recorded.split("\n", 2), "", ""][:3]
    notes = ", ".join(note for note in (identifier, where) if note)
    return f"{message.strip()} ({notes})" if notes else message.strip()


def _head(path: Path) -> str:
    with path.open("rb") as stream:
        return stream.read(_LONGEST_DETAIL).decode(errors="replace").rstrip()


def _tail(path: Path) -> str:
    with path.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - _LONGEST_DETAIL))
        return "\n".join(stream.read().decode(errors="replace").strip().splitlines()[-3:])
