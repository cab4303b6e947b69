"""One campaign's share of a call of `advance()`: first it is reviewed, and then what was planned is done."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ..errors import counted, listing
from ..home import Workspace
from ..results.checker import Checker
from ..results.problems import Problem
from ..schedulers.base import Job, Scheduler
from . import outputs
from .collect import collect
from .family import families
from .idle import explain_idle
from .judge import judge
from .ledger import Ledger, Record, State
from .licences import seats_taken, waiting_notice
from .orders import Order
from .packing import lots, typical_seconds
from .plan import match_records, plan
from .provenance import Origins
from .standing import Standing
from .submit import submit
from .wanted import Wanted

# The cause of these may lie outside the project and pass by itself, so each run checks or tries them once more.
_CHECKED_AGAIN = ("broken_check", "unreadable_output")
_TRIED_AGAIN = ("input_transfer", "output_transfer")
_NOT_THE_RESULTS_FAULT = ("broken_check", "too_large")


@dataclass(frozen=True)
class Mode:
    dry_run: bool = False
    fresh: bool = False  # a run's first call, which says what is wanted, and tries again what may have been mended
    thorough: bool = False  # look for damage among all results
    retry_failed: bool = False


class Course:
    def __init__(
        self, wanted: Wanted, ledger: Ledger, order: Order, workspace: Workspace, scheduler: Scheduler, mode: Mode
    ) -> None:
        self.wanted, self.ledger, self.order, self.mode = wanted, ledger, order, mode
        self.workspace, self._scheduler = workspace, scheduler
        self.name = wanted.campaign.name
        self.slots = cache(lambda: scheduler.slots(wanted.campaign.resources))
        self.origins = Origins(workspace)
        self.notes: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)

    @property
    def results(self) -> list[Path]:
        """The results folder, after the one that it replaces if the setting has changed."""
        recorded = Path(self.ledger.totals["results_dir"] or self.workspace.results(self.name))
        return list(dict.fromkeys([recorded, self.wanted.results]))

    def review(self, courses: Mapping[str, Course], jobs: Mapping[str, Job], checker: Checker) -> None:
        """Collect, verify and plan. The parents among `courses` have been reviewed."""
        wanted, campaign = self.wanted, self.wanted.campaign
        for label in collect(self.ledger, self.name, jobs, self.workspace, dry_run=self.mode.dry_run):
            self.note("Collect", "ended", label)
        needed = [courses[need.campaign] for need in campaign.needs]
        parents = {course.name: (course.wanted.campaign, course.standings) for course in needed}
        tasks = [goal.task for goal in wanted.goals.values()]
        self.standings: dict[str, Standing] = match_records(
            wanted, families(campaign, tasks, parents), self.ledger.records
        )
        recorded = [standing for standing in self.standings.values() if standing.record]
        self._commit([new for standing in recorded if (new := self._verify(standing, checker))])
        if self.mode.fresh:
            self._commit([new for standing in recorded if (new := self._forgive(standing))])
        records, replace_held = self.ledger.records, self.mode.retry_failed
        self.plan = plan(wanted, self.standings, records, jobs, self.order, self.slots, replace_held=replace_held)
        self.idle_notice = explain_idle(self.standings.values(), wanted, jobs, self.slots)
        self.idle_notice = waiting_notice(self.starting) or self.idle_notice

    @property
    def starting(self) -> list[Standing]:
        return [standing for standing in self.standings.values() if standing.start]

    def find_damage(self, standings: Collection[Standing]) -> bool:
        """Look at these verified results now, as a child is about to start on them."""
        damaged = [new for standing in standings if standing.record and (new := self._damaged(standing.record))]
        self._commit(damaged)
        return bool(damaged)

    def place(self) -> None:
        verified = {label for label, standing in self.standings.items() if standing.state == "verified"}
        records, dry_run = self.ledger.records, self.mode.dry_run
        *replaced, results = self.results
        for folder in replaced:
            if folder.exists():
                for label in outputs.place(records, (), folder, self.name, self.workspace, dry_run=dry_run):
                    self.note("Move the results of", "results_dir changed", label)
            self.ledger.commit([], results_dir=self.wanted.campaign.results_dir and str(results))
        for label in outputs.place(records, verified, results, self.name, self.workspace, dry_run=dry_run):
            if label in verified:
                self.note("Publish the results of", "verified", label)
            else:
                reason = "no longer verified" if label in self.standings else "no longer in the campaign"
                self.note("Move aside the results of", reason, label)

    def withdraw(self, jobs: Mapping[str, Job]) -> None:
        withdrawals = self.plan.withdraw
        news = [
            replace(record, problem=withdrawals[record.job].problem, worker=jobs[record.job].worker)
            for record in self.ledger.queued()
            if record.job in withdrawals
        ]
        for record in news:
            self.note("Withdraw", withdrawals[record.job].problem.detail, record.label)
        self.ledger.commit(news)
        for even_running in () if self.mode.dry_run else (True, False):
            if ids := [jobs[name].id for name, why in withdrawals.items() if why.even_running == even_running]:
                self._scheduler.remove(ids, even_running=even_running)

    def start(self, courses: Mapping[str, Course], jobs: dict[str, Job]) -> None:
        """Submit as much as the limits allow, and add it to `jobs`."""
        now = time.time()
        if not (starting := [each for each in self.starting if each.start and each.start.not_before <= now]):
            return
        for standing in starting:
            self.note("Submit", standing.start.reason if standing.start else "", standing.label)
        if self.mode.dry_run:
            return
        in_a_submit, in_the_queue = self._scheduler.limits()
        most_jobs = in_the_queue - len(jobs)
        if most_running := self.wanted.campaign.max_running:
            most_jobs = min(most_jobs, most_running - len({record.job for record in self.ledger.queued()}))
        if seats := self.wanted.launch.seats:
            most_jobs = min(most_jobs, seats - seats_taken(self.wanted.launch.runtime, jobs, self.workspace))
        seconds = typical_seconds(self.wanted, self.ledger.records.values())
        results = {name: course.wanted.results for name, course in courses.items()}
        for lot in lots(
            starting, self.wanted, seconds, self.slots(), self.plan.blame.bad, most_jobs, in_a_submit, seats
        ):
            jobs |= submit(lot, self.wanted, results, self.ledger, self.workspace, self._scheduler)
            for standing in (standing for pack in lot.packs for standing in pack):
                standing.record, standing.start = self.ledger.records[standing.label], None
        self.idle_notice = self.idle_notice or explain_idle(self.standings.values(), self.wanted, jobs, self.slots)

    def note(self, verb: str, reason: str, label: str) -> None:
        self.notes[verb, reason][label] = None

    def actions(self) -> list[str]:
        return [self.sentence(verb, reason, labels) for (verb, reason), labels in self.notes.items()]

    def sentence(self, verb: str, reason: str, labels: Collection[str]) -> str:
        return f"{verb} {counted(len(labels), 'task')} of {self.name} ({reason}): {listing(labels, 5)}"

    def _commit(self, records: Sequence[Record]) -> None:
        self.ledger.commit(records)
        for record in records:
            self.standings[record.label].record = record

    def _verify(self, standing: Standing, checker: Checker) -> Record | None:
        record, goal = standing.record, standing.goal
        if record is None or record.files is None or record.state is State.PENDING:
            return None
        again = self.mode.fresh and record.problem is not None and record.problem.cause in _CHECKED_AGAIN
        # Rules that were filled for other arguments say nothing of a result that `recompute: never` has kept.
        applies = all(record.key.get(part) == goal.key[part] for part in ("arguments", "outputs"))
        due = applies and (record.rules != goal.rules or again)
        if (due or (self.mode.thorough and record.state is State.VERIFIED)) and (damaged := self._damaged(record)):
            return damaged
        if due and record.rules not in (None, goal.rules):
            self.note("Check again", "verify rules changed", record.label)
        if not due or self.mode.dry_run:
            return None
        folder = outputs.locate(record, self.name, self.workspace, self.results)
        judged = judge(record, goal, self.wanted, folder, self.workspace.attempt(record.job, record.slot), checker)
        if judged != record:
            self.origins.write_provenance(judged, self.name)
        return judged

    def _damaged(self, record: Record) -> Record | None:
        if damage := outputs.damage(record, outputs.locate(record, self.name, self.workspace, self.results)):
            return replace(record, state=State.PENDING, attempts=0, files=None, problem=Problem("damaged", damage))
        return None

    def _forgive(self, standing: Standing) -> Record | None:
        record = standing.record
        if record is None or not self.order.picks(record.label):
            return None
        cause = record.problem.cause if record.state is State.FAILED and record.problem else None
        if cause in _TRIED_AGAIN or (self.mode.retry_failed and cause not in (None, *_NOT_THE_RESULTS_FAULT)):
            reason = "roost_retry_failed is set" if self.mode.retry_failed else "its transfer had failed"
            return replace(record, state=State.PENDING, attempts=0, tried=[], problem=Problem("withdrawn", reason))
        return replace(record, tried=[]) if self.mode.retry_failed and record.tried else None
