"""Where a task's outputs lie, and whether they are still as they were delivered.

They are in the campaign's results folder exactly while the task is verified, and aside otherwise.
The ledger is written first and `place` follows it, so an interrupted move is finished by the next call.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..disk import digest, file_digest, move
from ..home import Workspace, new_tag
from ..results.problems import Problem
from ..schedulers.base import batch_of
from .ledger import Record, State

_DATED_HEADER = 116  # bytes at the start of a MAT-file


def fingerprints(folder: Path) -> tuple[dict[str, list[Any]], str]:
    """Each file's size, time and SHA-256; and a digest of them all that leaves out when a MAT-file was saved."""
    files, contents = {}, {}
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            whole, undated = hashlib.sha256(), hashlib.sha256()
            with path.open("rb") as stream:
                whole.update(header := stream.read(_DATED_HEADER))
                undated.update(b"" if header.startswith(b"MATLAB ") and path.suffix == ".mat" else header)
                while block := stream.read(1 << 20):
                    whole.update(block)
                    undated.update(block)
            stat, name = path.stat(), str(path.relative_to(folder))
            files[name] = [stat.st_size, stat.st_mtime_ns, whole.hexdigest()]
            contents[name] = undated.hexdigest()
    return files, digest(contents)


def aside(record: Record, campaign: str, workspace: Workspace) -> Path:
    return workspace.aside(campaign) / batch_of(record.job) / record.label


def locate(record: Record, campaign: str, workspace: Workspace, results: Sequence[Path]) -> Path:
    """`results` is the results folder, after the one that it replaces if the setting has changed."""
    places = [aside(record, campaign, workspace), *(folder / record.label for folder in results)]
    return next((place for place in places[:-1] if place.exists()), places[-1])


def as_found(record: Record, folder: Path) -> Record:
    """The record of outputs that may be damaged. A verified result that is back, as after a remount, counts again."""
    if damage := _damage(record, folder):
        files = record.files if record.was_verified else None
        problem = record.problem if record.cause == "damaged" else Problem("damaged", damage)
        return replace(record, state=State.PENDING, attempts=0, files=files, problem=problem)
    return replace(record, state=State.VERIFIED, attempts=1, problem=None) if record.cause == "damaged" else record


def _damage(record: Record, folder: Path) -> str | None:
    """Say what has happened to the outputs. Contents are read only if their time of change has moved."""
    if not folder.is_dir():
        return "its result was deleted"
    for name, (size, changed_at, sha256) in (record.files or {}).items():
        path = folder / name
        if not path.is_file():
            return f"{name} was deleted"
        stat = path.stat()
        if stat.st_size != size or (stat.st_mtime_ns != changed_at and file_digest(path) != sha256):
            return f"{name} was altered"
    return None


def folders_in(results: Path) -> set[str]:
    return {entry.name for entry in os.scandir(results) if entry.is_dir()} if results.exists() else set()


def place(
    records: Mapping[str, Record],
    verified: Collection[str],
    results: Path,
    campaign: str,
    workspace: Workspace,
    *,
    dry_run: bool,
) -> list[str]:
    """Leave a folder among the results for each `verified` label and no other task. Return the labels that moved."""
    batches = {tag: folders_in(workspace.aside(campaign) / tag) for tag in folders_in(workspace.aside(campaign))}
    arriving = {label for label in verified if label in batches.get(batch_of(records[label].job), ())}
    leaving = {label for label in folders_in(results) & records.keys() if label not in verified or label in arriving}
    if not dry_run:
        results.mkdir(parents=True, exist_ok=True)
        for label in leaving:
            move(results / label, _refuge(records[label], campaign, workspace))
        for label in arriving:
            move(aside(records[label], campaign, workspace), results / label)
        for tag in {batch_of(records[label].job) for label in arriving}:
            with suppress(OSError):  # it holds others
                (workspace.aside(campaign) / tag).rmdir()
    return sorted(arriving | leaving)


def _refuge(record: Record, campaign: str, workspace: Workspace) -> Path:
    """Outputs that a record still describes go where `locate` finds them, since they may count again."""
    own = aside(record, campaign, workspace)
    if record.files is not None and not own.exists():
        return own
    return workspace.aside(campaign) / new_tag() / record.label
