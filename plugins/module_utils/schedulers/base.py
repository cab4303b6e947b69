"""What the rest of Roost knows about a scheduler."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Protocol

from ..spec.project import Resources


class JobState(Enum):
    IDLE = "idle"
    RUNNING = "running"
    HELD = "held"
    LEAVING = "leaving"  # removed, but perhaps still running


@dataclass(frozen=True)
class Job:
    id: str
    state: JobState
    reason: str = ""


@dataclass(frozen=True)
class Batch:
    """Jobs that differ only in their number, and go to the scheduler together.

    Job N runs `job.sh N` beside the app, `N.sh` and `N.mat`, and brings `N.tar` back to `folder`.
    """

    tag: str
    campaign: str
    folder: Path
    app: Path
    jobs: int
    resources: Resources


def job_name(tag: str, number: int) -> str:
    return f"{tag}/{number}"


class Scheduler(Protocol):
    def observe(self) -> dict[str, Job]:
        """This project's jobs that have not ended, by name."""

    def submit(self, batch: Batch) -> list[str]:
        """Queue all of a batch or none of it, and return the jobs' ids."""

    def remove(self, ids: Sequence[str]) -> None:
        """Begin to remove jobs. Those that have ended meanwhile are no error."""
