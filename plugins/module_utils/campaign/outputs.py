"""Where a task's outputs lie, and whether they are still as they were delivered.

They are in the campaign's results folder exactly while the task is verified, and aside otherwise.
The ledger is written first and `place` follows it, so an interrupted move is finished by the next call.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ..disk import file_digest
from ..home import Workspace, new_tag
from .ledger import Record


def fingerprints(folder: Path) -> dict[str, list[Any]]:
    files = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            stat = path.stat()
            files[str(path.relative_to(folder))] = [stat.st_size, stat.st_mtime_ns, file_digest(path)]
    return files


def locate(record: Record, campaign: str, workspace: Workspace) -> Path:
    aside = workspace.aside(campaign, record.job, record.label)
    return aside if aside.exists() else workspace.results(campaign) / record.label


def damage(record: Record, folder: Path) -> str | None:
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


def place(
    records: Mapping[str, Record], verified: Collection[str], campaign: str, workspace: Workspace, *, dry_run: bool
) -> list[str]:
    """Leave a folder among the results for each `verified` label and no other. Return the labels that moved."""
    results = workspace.results(campaign)
    present = {entry.name for entry in os.scandir(results) if entry.is_dir()} if results.exists() else set()
    aside = {label: workspace.aside(campaign, records[label].job, label) for label in verified}
    arriving = {label for label, folder in aside.items() if folder.exists()}
    leaving = {label for label in present if label not in verified or label in arriving}
    if not dry_run:
        results.mkdir(parents=True, exist_ok=True)
        for label in leaving:
            refuge = _refuge(label, records.get(label), campaign, workspace)
            refuge.parent.mkdir(parents=True, exist_ok=True)
            (results / label).rename(refuge)
        for label in arriving:
            os.renames(aside[label], results / label)  # which also drops the folders that it empties
    return sorted(arriving | leaving)


def _refuge(label: str, record: Record | None, campaign: str, workspace: Workspace) -> Path:
    """Outputs that a record still describes go where `locate` finds them, since they may count again."""
    if record and record.files is not None:
        own = workspace.aside(campaign, record.job, label)
        if not own.exists():
            return own
    return workspace.aside(campaign, new_tag(), label)
