"""The ledger: what is known of each task of a campaign. docs/architecture.md gives the format."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from ..disk import write_text
from ..errors import RoostError
from ..results.problems import Problem

FORMAT = 1
_MOST_SEGMENTS = 64


class State(str, Enum):
    QUEUED = "queued"  # meant for the scheduler, and not yet seen to have left it
    DELIVERED = "delivered"  # ended well, and not yet checked
    VERIFIED = "verified"
    FAILED = "failed"
    PENDING = "pending"  # to be submitted again


@dataclass(frozen=True)
class Record:
    """A task's latest attempt."""

    label: str
    state: State
    key: dict[str, str]  # a digest for each thing that reached the task
    resources: str  # digest of what was requested
    job: str
    attempts: int
    job_id: str | None = None
    worker: str | None = None
    seconds: int | None = None
    files: dict[str, list[Any]] | None = None  # output: [size, time of change in ns, SHA-256]
    rules: str | None = None  # digest of the rules that judged the files
    checked: list[dict[str, Any]] = field(default_factory=list)
    problem: Problem | None = None


class Ledger:
    """Numbered segments, each written whole and never changed. A task's last record wins."""

    def __init__(self, folder: Path, *, dry_run: bool = False) -> None:
        self._folder = folder
        self._dry_run = dry_run
        self._segments = sorted(folder.glob("[0-9]*.json"))
        self.records = {record.label: record for segment in self._segments for record in _read(segment)}
        self.changed = False

    def commit(self, records: Iterable[Record]) -> None:
        """Store all of these records or none. A dry run only remembers them."""
        news = {record.label: record for record in records if self.records.get(record.label) != record}
        if not news:
            return
        if not self._dry_run:
            self._write(news)
        self.records.update(news)
        self.changed = True

    def _write(self, news: dict[str, Record]) -> None:
        folding = len(self._segments) >= _MOST_SEGMENTS
        records = {**self.records, **news} if folding else news
        number = int(self._segments[-1].stem) + 1 if self._segments else 1
        segment = self._folder / f"{number:09}.json"
        write_text(segment, json.dumps({"format": FORMAT, "records": [asdict(item) for item in records.values()]}))
        while folding and self._segments:
            self._segments.pop(0).unlink()
        self._segments.append(segment)


def _read(segment: Path) -> list[Record]:
    try:
        stored = json.loads(segment.read_bytes())
        if stored["format"] > FORMAT:
            raise RoostError(
                f"{segment}: expected a ledger of format {FORMAT}, found format {stored['format']}. "
                "It is left as it is: use the newer Roost that wrote it."
            )
        return [
            Record(**{**item, "state": State(item["state"]), "problem": item["problem"] and Problem(**item["problem"])})
            for item in stored["records"]
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise RoostError(
            f"{segment} is damaged ({error}), and is left as it is. Restore it from a backup, or move it away: "
            "the tasks that only it knows will then run again."
        ) from error
