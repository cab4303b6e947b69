"""A campaign's state as users see it: the summary, and a row for each task."""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..errors import counted, listing
from ..model.causes import REMEDIES, Problem
from ..model.jobs import Job, JobState, batch_of
from ..model.keys import what_changed
from ..planner.packing import typical_seconds
from ..planner.status import STATES, TaskStatus
from ..schedulers.base import Scheduler
from ..store.ledger import Record
from ..tasks.parameters import replaced_constants
from .campaign import CampaignReconciler


def counts(course: CampaignReconciler, jobs: Mapping[str, Job], since: Sequence[int]) -> dict[str, Any]:
    """The figures of `summary.json`. `since` has the tasks and jobs that had been submitted when the run began."""
    standings, campaign = course.standings.values(), course.resolved.campaign
    states = Counter(standing.state for standing in standings)
    queued = Counter(
        standing.record.job
        for standing in standings
        if standing.state == "pending" and standing.record and standing.record.job in jobs
    )
    running = sum(jobs[name].state is JobState.RUNNING for name in queued)  # a job runs one task at a time
    seconds = typical_seconds(course.resolved, course.ledger.records.values()) if running else None
    allowed = campaign.allow_failed.of(len(standings) - states["excluded"])
    return {
        "campaign": course.name,
        "ok": states["failed"] <= allowed and not any(map(_needs_the_user, standings)),
        "tasks": len(standings),
        **{state: states[state] for state in STATES},
        "stale": sum(standing.is_stale for standing in standings),
        "running": running,
        "idle": sum(tasks for name, tasks in queued.items() if jobs[name].state is not JobState.HELD) - running,
        "seconds_left": None if seconds is None else round(seconds * states["pending"] / running),
        "allowed_failed": allowed,
        "submitted": course.ledger.totals["submitted"] - since[0],
        "jobs": course.ledger.totals["jobs"] - since[1],
        "results_dir": str(course.resolved.results),
    }


def notices(course: CampaignReconciler, scheduler: Scheduler, others: Iterable[Problem]) -> list[dict[str, str]]:
    """What concerns the campaign as a whole."""
    found = [*others, *filter(None, [course.idle_notice])]
    for worker, proof in course.plan.blame.bad.items():
        moved = [
            s for s in course.standings.values() if s.record and any(t["worker"] == worker for t in s.record.tried)
        ]
        detail = f"{worker} is a bad worker, and {counted(len(moved), 'task')} ran elsewhere, uncharged"
        found.append(Problem("bad_worker", f"{detail}. There, {proof['cause']}: {proof['detail']}"))
    if unqualified := course.resolved.unqualified:
        first = min(unqualified)
        detail = f"Failed qualify, and avoided while others fit: {listing(sorted(unqualified), 5)}"
        found.append(Problem("unqualified_worker", f"{detail}. On {first}, {unqualified[first]}"))
    if ignored := scheduler.ignored(course.resolved.campaign.resources):
        found.append(Problem("ignored_resource", f"{scheduler.name} cannot honour {listing(ignored)}"))
    wanted = course.resolved
    if names := replaced_constants(wanted.campaign, wanted.build.contents.analysis.entry, wanted.points.values()):
        found.append(Problem("replaced_constant", f"The campaign's values replace the script's own {listing(names)}"))
    found += _placement(course.standings.values())
    if stale := [standing for standing in course.standings.values() if standing.is_stale]:
        labels = listing((standing.label for standing in stale), 5)
        found.append(Problem("stale", f"{counted(len(stale), 'result is', 'results are')} stale, and kept: {labels}"))
    return [_told(problem, course) for problem in found]


def details(course: CampaignReconciler, jobs: Mapping[str, Job]) -> dict[str, Any]:
    """The rest of `summary.json`."""
    standings, resources = course.standings.values(), course.resolved.campaign.resources
    live = dict.fromkeys(jobs[record.job].id for record in course.ledger.queued() if record.job in jobs)
    return {
        "scheduler_ids": list(live),
        "requested": {"cpus": resources.cpus, "memory_mb": resources.memory, "seconds": resources.time},
        "checked": _checked(standing.record for standing in standings if standing.state == "verified"),
        "problems": [
            {
                "label": standing.label,
                **_told(standing.problem, course),
                "kind": standing.problem.kind,
                "logs": _logs(standing.record, course),
            }
            for standing in standings
            if standing.problem and standing.problem.cause in REMEDIES
        ],
    }


def task_rows(course: CampaignReconciler) -> list[dict[str, Any]]:
    rows = []
    for label, standing in course.standings.items():
        task, record, problem = standing.spec.task, standing.record, standing.problem
        if record and standing.is_stale:
            problem = Problem("stale", what_changed(standing.key or {}, record.key, course.resolved.changed_files))
        row = {"label": label, "params": standing.params, "state": standing.state, "seed": task.seed, "attempts": 0}
        if problem:
            row |= {"cause": problem.cause, "detail": problem.detail}
        if record:
            used = ("worker", "attempts", "started", "seconds", "cpu_seconds", "memory_mb", "collected")
            row |= {name: getattr(record, name) for name in used}
            row |= {"scheduler_id": record.job_id, "seed": int(record.key["seed"]), "logs": _logs(record, course)}
        rows.append(row)
    return rows


def apart_from_the_run(summary: Mapping[str, Any]) -> dict[str, Any]:
    """As a run that submitted nothing would give it."""
    return {**summary, "submitted": 0, "jobs": 0}


def edition(summary: Mapping[str, Any], rows: Sequence[Mapping[str, Any]]) -> str:
    """A name for all that a campaign's page and table are made from."""
    made_from = hashlib.sha256()
    for part in (apart_from_the_run(summary), *rows):
        made_from.update(json.dumps(part).encode())
    return made_from.hexdigest()


def verified_files(course: CampaignReconciler) -> dict[str, dict[str, list[Any]]]:
    """For `fetch`: each verified task's files."""
    verified = (standing for standing in course.standings.values() if standing.state == "verified")
    return {standing.label: standing.record.files or {} for standing in verified if standing.record}


def _placement(standings: Iterable[TaskStatus]) -> Iterator[Problem]:
    alike = defaultdict(list)
    for standing in standings:
        for finding in standing.record.placement if standing.record else ():
            alike[finding["cause"]].append(f"in {standing.label}: {finding['detail']}")
    for cause, found in alike.items():
        yield Problem(cause, f"{counted(len(found), 'task')} did not use what was asked for, as {found[0]}")


def _needs_the_user(standing: TaskStatus) -> bool:
    if standing.state == "blocked":
        return not standing.family.tolerated
    return standing.state in ("pending", "cancelled") and standing.problem is not None


def _told(problem: Problem, course: CampaignReconciler) -> dict[str, str]:
    app = course.resolved.campaign.app
    remedy = problem.remedy(course.name, app.name, course.resolved.launch.runtime)
    return {"cause": problem.cause, "detail": problem.detail, "remedy": remedy}


def _logs(record: Record | None, course: CampaignReconciler) -> str | None:
    """The attempt's own folder or, if its job has delivered nothing, the one with the scheduler's log."""
    if record is None:
        return None
    if record.started:
        return course.workspace.attempt_folder(record.job, record.slot)
    return f"{course.workspace.batches}/{batch_of(record.job)}"


def _checked(verified: Iterable[Record | None]) -> list[dict[str, Any]]:
    entries: dict[tuple[str, str, tuple[str, ...]], int] = defaultdict(int)
    for record in filter(None, verified):
        for item in record.checked:
            entries[item["file"], item["variable"], tuple(item["rules"])] += item["entries"]
    return [
        {"file": file, "variable": variable, "rules": list(rules), "entries": total}
        for (file, variable, rules), total in entries.items()
    ]
