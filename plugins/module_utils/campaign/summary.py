"""A campaign's state as users see it: the summary, and a row for each task."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from ..home import Workspace
from ..schedulers.base import Job, JobState
from .ledger import Record, State
from .wanted import Wanted


def current_records(wanted: Wanted, records: Mapping[str, Record]) -> dict[str, Record]:
    """The records that describe a task as it is wanted now, in task order."""
    goals = wanted.goals
    return {label: records[label] for label in goals if label in records and records[label].key == goals[label].key}


def summarize(wanted: Wanted, records: Mapping[str, Record], submitted: int, workspace: Workspace) -> dict[str, Any]:
    """What `summary.json` holds."""
    campaign = wanted.campaign
    current = current_records(wanted, records).values()
    states = Counter(map(_shown_state, current))
    return {
        "campaign": campaign.name,
        "tasks": len(wanted.goals),
        "verified": states["verified"],
        "failed": states["failed"],
        "pending": len(wanted.goals) - states["verified"] - states["failed"],
        **dict.fromkeys(("blocked", "cancelled", "excluded"), 0),  # part of the format; no setting leads to them
        "submitted": submitted,
        "jobs": submitted,  # one task a job
        "results_dir": str(workspace.results(campaign.name)),
        "checked": _checked([record for record in current if record.state is State.VERIFIED]),
        "problems": [
            {
                "label": record.label,
                "cause": record.problem.cause,
                "detail": record.problem.detail,
                "remedy": record.problem.remedy(campaign.name, campaign.app.name, campaign.app.runtime.name),
                "logs": _logs(record, workspace),
            }
            for record in current
            if record.state is State.FAILED and record.problem
        ],
    }


def running(records: Mapping[str, Record], jobs: Mapping[str, Job]) -> int:
    return sum(record.job in jobs and jobs[record.job].state is JobState.RUNNING for record in records.values())


def task_rows(wanted: Wanted, records: Mapping[str, Record], workspace: Workspace) -> list[dict[str, Any]]:
    current = current_records(wanted, records)
    rows = []
    for label, goal in wanted.goals.items():
        row = {"label": label, "params": goal.task.params, "state": "pending", "attempts": 0}
        if record := current.get(label):
            row |= {
                "state": _shown_state(record),
                "cause": record.problem.cause if record.problem else None,
                "worker": record.worker,
                "scheduler_id": record.job_id,
                "attempts": record.attempts,
                "seconds": record.seconds,
                "logs": _logs(record, workspace),
            }
        rows.append(row)
    return rows


def _shown_state(record: Record) -> str:
    return record.state.value if record.state in (State.VERIFIED, State.FAILED) else "pending"


def _logs(record: Record, workspace: Workspace) -> str:
    """The attempt's own folder or, if its job delivered nothing, the one with the scheduler's event log."""
    attempt = workspace.attempt(record.job)
    return str(attempt.parent if record.seconds is None else attempt)


def _checked(verified: list[Record]) -> list[dict[str, Any]]:
    entries: dict[tuple[str, str, tuple[str, ...]], int] = defaultdict(int)
    for record in verified:
        for item in record.checked:
            entries[item["file"], item["variable"], tuple(item["rules"])] += item["entries"]
    return [
        {"file": file, "variable": variable, "rules": list(rules), "entries": total}
        for (file, variable, rules), total in entries.items()
    ]
