"""Sharing a runtime's seats among a project's campaigns, and waiting for a licence that was refused."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ..errors import counted
from ..model.causes import Problem
from ..model.jobs import batch_of
from ..store.layout import Workspace
from ..store.ledger import Record
from .status import NextAttempt, TaskStatus

RUNTIME_FILE = "runtime"  # in a batch's folder: the name of the runtime that its jobs use
_SHORTEST_PAUSE, _LONGEST_PAUSE = 10, 600  # seconds


def seats_taken(runtime: str | None, jobs: Iterable[str], workspace: Workspace) -> int:
    """An idle job counts too, since the scheduler may start it at any moment."""
    notes = Counter(workspace.batches / batch_of(name) / RUNTIME_FILE for name in jobs)
    return sum(count for note, count in notes.items() if note.is_file() and note.read_text("utf-8") == runtime)


def after_refusal(record: Record, again: NextAttempt, patience: int) -> NextAttempt | None:
    """A refusal costs no attempt. Each pause is as long as the wait so far, and the last try comes at its limit."""
    if record.problem and record.problem.is_invalid_licence:
        return None
    refused = (record.started or 0) + (record.seconds or 0)
    since = record.refused_since or refused
    if (waited := refused - since) >= patience:
        return None
    pause = min(max(waited, _SHORTEST_PAUSE), _LONGEST_PAUSE, patience - waited)
    reason = "its licence was refused"
    return replace(again, reason=reason, attempt=record.attempts, refused_since=since, not_before=refused + pause)


def waiting_notice(starting: Iterable[TaskStatus]) -> Problem | None:
    refusals = [
        standing.record.problem.detail
        for standing in starting
        if standing.start and standing.start.refused_since and standing.record and standing.record.problem
    ]
    if not refusals:
        return None
    return Problem(
        "license_wait", f"{counted(len(refusals), 'task waits', 'tasks wait')} for a licence: {refusals[0].rstrip('.')}"
    )
