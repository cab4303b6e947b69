"""The ledger: what is known of each task of a campaign. docs/ledger.md gives the format."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from ..disk import write_text
from ..errors import RoostError
from ..model.causes import Problem

FORMAT = 2
_SEGMENTS = "[0-9]*.json"
_MOST_SEGMENTS = 64
_FEW_RECORDS = 1000
_KEPT_EMPTY = ("key", "job_id", "files")


class State(str, Enum):
    QUEUED = "queued"  # meant for the scheduler, and not yet seen to have left it
    DELIVERED = "delivered"  # ended well, and not yet checked
    VERIFIED = "verified"
    FAILED = "failed"  # the plan may still try it again
    PENDING = "pending"  # to be submitted again


@dataclass(frozen=True)
class Record:
    """A task's latest attempt."""

    label: str
    state: State
    key: dict[str, str]  # a digest for each thing that reached the task
    resources: str  # digest of the campaign's request
    job: str
    attempts: int
    slot: int = 0  # its place in the job's pack
    pack: int = 1
    most_pack: int | None = None  # set once a pack with it has failed as a whole
    retry: str = ""  # digest of the campaign's limits on retries
    memory: int = 0  # what this attempt asked for
    disk: int = 0
    time: int | None = None
    avoid: list[str] = field(default_factory=list)
    tried: list[dict[str, Any]] = field(default_factory=list)  # failures that may have been a worker's fault
    refused_since: float | None = None  # when the task began to wait for a licence
    job_id: str | None = None
    worker: str | None = None
    started: float | None = None
    ran: list[list[Any]] = field(default_factory=list)  # its last attempts' periods, if it names absolute paths
    held_at: float | None = None
    seconds: float | None = None
    cpu_seconds: float | None = None
    memory_mb: int | None = None
    files: dict[str, list[Any]] | None = None  # output: [size, time of change in ns, SHA-256]
    result: str | None = None  # digest of the outputs, as a child's key counts them
    rules: str | None = None  # digest of the rules that judged the files
    checked: list[dict[str, Any]] = field(default_factory=list)
    collected: dict[str, Any] = field(default_factory=dict)
    placement: list[dict[str, str]] = field(default_factory=list)  # how its ranks or pool differed from the request
    problem: Problem | None = None

    @property
    def cause(self) -> str:
        return self.problem.cause if self.problem else ""

    @property
    def awaits_verdict(self) -> bool:
        """It is failed for want of a working check, and may well be right."""
        return self.state is State.FAILED and self.cause in ("broken_check", "too_large")

    @property
    def was_verified(self) -> bool:
        """Also if its result has since been damaged, and not yet made again."""
        return self.state is State.VERIFIED or (self.cause == "damaged" and self.files is not None)


class Ledger:
    """Numbered segments, each written whole and never changed. A task's last record wins, as do the last totals."""

    def __init__(self, folder: Path, *, dry_run: bool = False) -> None:
        self._folder = folder
        self._dry_run = dry_run
        self._segments: dict[Path, int] = {}  # in order, with how many records each has
        self.records: dict[str, Record] = {}
        self.totals: dict[str, Any] = {"submitted": 0, "jobs": 0, "results_dir": None}
        self.changed = False
        self.refresh()

    def refresh(self) -> None:
        """Read what others have written since."""
        known, self._segments = self._segments, {}
        for segment in sorted(self._folder.glob(_SEGMENTS)):
            if segment not in known:
                with stored(segment) as contents:
                    self.records.update((item["label"], _record(item)) for item in contents["records"])
                    self.totals.update(contents.get("totals", {}))
                    known[segment] = len(contents["records"])
            self._segments[segment] = known[segment]
        self.changed = False

    def queued(self) -> list[Record]:
        return [record for record in self.records.values() if record.state is State.QUEUED]

    def commit(self, records: Iterable[Record], **totals: Any) -> bool:
        """Store all of this or none, and say whether any of it was new. A dry run only remembers it."""
        news = {record.label: record for record in records if self.records.get(record.label) != record}
        totals = {**self.totals, **totals}
        if not news and totals == self.totals:
            return False
        if not self._dry_run:
            self._write(news, totals)
        self.records.update(news)
        self.totals = totals
        self.changed = True
        return True

    def annotate(self, records: Iterable[Record], **totals: Any) -> bool:
        """As `commit`, for what is no change to the user."""
        changed = self.changed
        is_new = self.commit(records, **totals)
        self.changed = changed
        return is_new

    def _write(self, news: dict[str, Record], totals: dict[str, Any]) -> None:
        """Folding keeps the files few, and keeps a reader from parsing each task's whole history."""
        superseded = sum(self._segments.values()) + len(news) - len(self.records.keys() | news.keys())
        folding = len(self._segments) >= _MOST_SEGMENTS or superseded > max(len(self.records) // 2, _FEW_RECORDS)
        records = {**self.records, **news} if folding else news
        number = int(max(self._segments).stem) + 1 if self._segments else 1
        segment = self._folder / f"{number:09}.json"
        store(segment, {"totals": totals, "records": [_stored_form(record) for record in records.values()]})
        for folded in list(self._segments) if folding else ():
            folded.unlink()
            del self._segments[folded]
        self._segments[segment] = len(records)


def has_records(folder: Path) -> bool:
    return any(folder.glob(_SEGMENTS))


def store(path: Path, contents: dict[str, Any], version: int = FORMAT) -> None:
    write_text(path, json.dumps({"format": version, **contents}, default=vars))


@contextmanager
def stored(path: Path) -> Iterator[dict[str, Any]]:
    """The contents of one of the ledger's files. What the caller cannot read in them counts as damage."""
    try:
        contents = json.loads(path.read_bytes())
        if (found := contents.pop("format")) > FORMAT:
            raise RoostError(
                f"{path}: expected a ledger of format {FORMAT}, found format {found}. "
                "It is left as it is: use the newer Roost that wrote it."
            )
        yield contents
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise RoostError(
            f"{path} is damaged ({error}), and is left as it is. Restore it from a backup, or move it away: "
            "the tasks that only it knows will then run again."
        ) from error


def _stored_form(record: Record) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if value not in (None, [], {}) or name in _KEPT_EMPTY}


def _record(item: dict[str, Any]) -> Record:
    problem = item.get("problem")
    item.update(state=State(item["state"]), problem=problem and Problem(**problem))
    return Record(**item)
