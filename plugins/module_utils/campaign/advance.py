"""The one way in which a project moves forward: lock, observe, collect, verify, plan, submit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..disk import digest, locked, write_text
from ..errors import RoostError, counted, listing
from ..home import Workspace
from ..results.problems import Problem
from ..schedulers.base import Job, JobState, Scheduler
from . import outputs, summary
from .collect import collect, undelivered
from .judge import judge
from .ledger import Ledger, Record, State
from .plan import plan
from .submit import submit
from .wanted import Wanted

_LOCK_SECONDS = 10  # then the caller tells the user, and tries again
# The cause of these may lie outside the project and pass by itself, so each run looks at such results once more.
_NO_VERDICT = ("broken_check", "unreadable_output")


@dataclass(frozen=True)
class Mode:
    dry_run: bool = False
    polling: bool = False  # a later call of the same run, which need not look at finished work again
    retry_failed: bool = False


@dataclass
class Progress:
    changed: bool = False
    settled: bool = True  # nothing is left to wait for
    actions: list[str] = field(default_factory=list)
    summaries: dict[str, dict[str, Any]] = field(default_factory=dict)
    running: dict[str, int] = field(default_factory=dict)
    records: dict[str, Mapping[str, Record]] = field(default_factory=dict)


def advance(campaigns: Sequence[Wanted], workspace: Workspace, scheduler: Scheduler, mode: Mode) -> Progress:
    """Do all that can be done now, without waiting. It is safe to kill at any point, and to call twice at once."""
    progress = Progress()
    with locked(workspace.lock, read_only=mode.dry_run, patience=_LOCK_SECONDS):
        _take_charge(campaigns, workspace, mode)
        ledgers = [Ledger(workspace.ledger(wanted.campaign.name), dry_run=mode.dry_run) for wanted in campaigns]
        # The queue is read before the disk: a job that is not in the queue has delivered all that it ever will.
        jobs = _observe(scheduler, [record for ledger in ledgers for record in _queued(ledger)], mode, progress)

        for wanted, ledger in zip(campaigns, ledgers):
            step = _Step(wanted, ledger, workspace, scheduler, jobs, mode)
            step.place()  # finishes any move that was interrupted, before the folders are looked at
            step.collect()
            step.verify()
            submitted = step.plan_and_submit()
            step.place()

            name = wanted.campaign.name
            progress.changed |= ledger.changed or bool(step.notes)
            progress.settled &= not _queued(ledger)
            progress.actions += step.actions()
            progress.summaries[name] = summary.summarize(wanted, ledger.records, submitted, workspace)
            progress.running[name] = summary.running(ledger.records, jobs)
            progress.records[name] = ledger.records
    return progress


def _take_charge(campaigns: Sequence[Wanted], workspace: Workspace, mode: Mode) -> None:
    """The run that started last says what is wanted. Otherwise two could undo each other's work for ever."""
    for wanted in campaigns:
        name = wanted.campaign.name
        identity = digest([[label, goal.key, goal.resources, goal.rules] for label, goal in wanted.goals.items()])
        path = workspace.wanted / name
        if mode.dry_run or (path.exists() and path.read_text("ascii") == identity):
            continue
        if mode.polling:
            raise RoostError(f"Another run has since changed the campaign {name!r}, and carries it on. This one stops.")
        write_text(path, identity)


def _observe(scheduler: Scheduler, queued: list[Record], mode: Mode, progress: Progress) -> dict[str, Job]:
    try:
        return scheduler.observe() if queued else {}
    except RoostError:
        if not mode.dry_run:  # in which a stopped personal pool has not been started
            raise
        progress.actions.append(f"Look for {counted(len(queued), 'job')} in the queue, which does not answer now")
        return {record.job: Job(record.job_id or "", JobState.IDLE) for record in queued}


def _queued(ledger: Ledger) -> list[Record]:
    return [record for record in ledger.records.values() if record.state is State.QUEUED]


@dataclass
class _Step:
    """One campaign's share of a call."""

    wanted: Wanted
    ledger: Ledger
    workspace: Workspace
    scheduler: Scheduler
    jobs: Mapping[str, Job]
    mode: Mode
    notes: dict[tuple[str, str], dict[str, None]] = field(default_factory=lambda: defaultdict(dict))

    def collect(self) -> None:
        news, deliveries = [], []
        for record in _queued(self.ledger):
            delivery = self.workspace.delivery(record.job)
            if job := self.jobs.get(record.job):
                news.append(replace(record, job_id=job.id))
            elif not delivery.exists():
                news.append(undelivered(record))
            else:
                self._note("Collect", "ended", record.label)
                if not self.mode.dry_run:
                    news.append(collect(record, self.wanted.campaign.name, self.workspace))
                    deliveries.append(delivery)
        self.ledger.commit(news)
        for delivery in deliveries:
            delivery.unlink()

    def verify(self) -> None:
        news = []
        for label, record in summary.current_records(self.wanted, self.ledger.records).items():
            goal = self.wanted.goals[label]
            unjudged = record.problem is not None and record.problem.cause in _NO_VERDICT and not self.mode.polling
            due = record.files is not None and (record.rules != goal.rules or unjudged)
            if not due and (record.state is not State.VERIFIED or self.mode.polling):
                continue
            folder = outputs.locate(record, self.wanted.campaign.name, self.workspace)
            if damage := outputs.damage(record, folder):
                problem = Problem("damaged", damage)
                news.append(replace(record, state=State.PENDING, attempts=0, files=None, problem=problem))
            elif due:
                if record.rules not in (None, goal.rules):
                    self._note("Check again", "verify rules changed", label)
                if not self.mode.dry_run:
                    news.append(judge(record, goal, self.wanted, folder, self.workspace.attempt(record.job)))
        self.ledger.commit(news)

    def plan_and_submit(self) -> int:
        """Return how many tasks were submitted."""
        records = self.ledger.records
        decided = plan(self.wanted.goals, records, self.jobs, retry_failed=self.mode.retry_failed)
        for label, problem in decided.withdraw.items():
            self._note("Withdraw", problem.detail, label)
        for start in decided.start:
            self._note("Submit", start.reason, start.goal.task.label)
        if self.mode.dry_run:
            return 0
        if decided.withdraw:
            self.ledger.commit(replace(records[label], problem=why) for label, why in decided.withdraw.items())
            self.scheduler.remove([self.jobs[records[label].job].id for label in decided.withdraw])
        if decided.start:
            submit(decided.start, self.wanted, self.ledger, self.workspace, self.scheduler)
        return len(decided.start)

    def place(self) -> None:
        records = self.ledger.records
        current = summary.current_records(self.wanted, records)
        verified = {label for label, record in current.items() if record.state is State.VERIFIED}
        name = self.wanted.campaign.name
        for label in outputs.place(records, verified, name, self.workspace, dry_run=self.mode.dry_run):
            if label in verified:
                self._note("Publish the results of", "verified", label)
            else:
                self._note("Move aside the results of", "no longer verified", label)

    def actions(self) -> list[str]:
        return [
            f"{verb} {counted(len(labels), 'task')} of {self.wanted.campaign.name} ({reason}): {listing(labels, 5)}"
            for (verb, reason), labels in self.notes.items()
        ]

    def _note(self, verb: str, reason: str, label: str) -> None:
        self.notes[verb, reason][label] = None
