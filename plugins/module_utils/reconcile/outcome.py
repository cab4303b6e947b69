"""What the modules `campaign` and `campaign_info` tell their action plugins."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import counted, listing
from ..model.jobs import FOLLOWER, batch_of
from ..schedulers.base import Scheduler
from . import summary
from .step import Progress

NO_FOLLOWER = "No follower is at work."


def describe(
    progress: Progress, scheduler: Scheduler, since: Mapping[str, Sequence[int]], *, in_full: bool
) -> dict[str, Any]:
    """A poll gets the counts. Only the last call gets what grows with the number of tasks."""
    campaigns, rows, files = {}, {}, {}
    for name, course in progress.courses.items():
        campaigns[name] = summary.counts(course, progress.jobs, since[name])
        campaigns[name]["notices"] = summary.notices(course, scheduler, progress.notices[name])
        if in_full:
            campaigns[name] |= summary.details(course, progress.jobs)
            rows[name] = summary.task_rows(course)
            if course.resolved.campaign.fetch:
                files[name] = summary.verified_files(course)
    return {"campaigns": campaigns, "rows": rows, "files": files, "finished": in_full}


def as_text(described: Mapping[str, Any]) -> str:
    """One text, which Ansible neither walks through nor reads as a template."""
    return json.dumps(described)


def actions(progress: Progress) -> list[str]:
    lines = []
    if progress.unseen_jobs is not None:
        lines.append(f"Look for {counted(progress.unseen_jobs, 'job')} in the queue, which does not answer now")
    for course in progress.courses.values():
        lines += course.notes.sentences()
        waiting = [
            label
            for label, standing in course.standings.items()
            if standing.state == "pending" and standing.key is None and course.order.picks(label)
        ]
        if lines and waiting:
            lines.append(course.notes.sentence("Submit", "after the parents, if their results are new", waiting))
    return lines


def remarks(progress: Progress) -> list[str]:
    """What `status` says of the project as a whole."""
    if progress.unseen_jobs is not None:
        return ["The scheduler does not answer, so the jobs are listed as the ledger last saw them."]
    listed = {record.job for course in progress.courses.values() for record in course.ledger.queued()}
    lines, others = [], []
    for name, job in progress.jobs.items():
        if batch_of(name) == FOLLOWER:
            lines.append(f"The follower, job {job.id}, is {job.state.value}. {job.reason}".strip())
        elif name not in listed:
            others.append(job.id)
    if others:
        lines.append(f"Jobs of campaigns that are not listed here: {listing(others)}")
    return lines or [NO_FOLLOWER]
