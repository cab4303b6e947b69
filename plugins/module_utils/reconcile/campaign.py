"""One campaign's share of a call of `advance()`: first it is reviewed, and then what was planned is done."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from ..job import periods
from ..job.disk_request import largest_result
from ..model.causes import Problem
from ..model.jobs import FOLLOWER, Job, JobState, batch_of
from ..planner.dependencies import families
from ..planner.idle import explain_idle
from ..planner.licences import seats_taken, waiting_notice
from ..planner.packing import lots, typical_seconds
from ..planner.retry import forgiven
from ..planner.status import TaskStatus
from ..planner.transitions import match_records, plan
from ..schedulers.base import Scheduler
from ..store.layout import Workspace
from ..store.ledger import Ledger, Record
from ..store.orders import RunRequest
from ..tasks.resolve import ResolvedCampaign
from ..verify.checker import Checker
from .adoption import adoptions
from .mode import Mode
from .notes import Notes
from .result_store import ResultStore
from .submit import submit


class CampaignReconciler:
    def __init__(
        self,
        resolved: ResolvedCampaign,
        ledger: Ledger,
        order: RunRequest,
        workspace: Workspace,
        scheduler: Scheduler,
        mode: Mode,
    ) -> None:
        self.resolved, self.ledger, self.order, self.mode = resolved, ledger, order, mode
        self.workspace, self._scheduler = workspace, scheduler
        self.name = resolved.campaign.name
        self.slots = cache(lambda: scheduler.slots(resolved.campaign.resources))
        self.notes = Notes(self.name)
        self.holdings = ResultStore(resolved, ledger, workspace, mode, self.notes)

    def review(self, courses: Mapping[str, CampaignReconciler], jobs: Mapping[str, Job], checker: Checker) -> None:
        """Verify and plan. The parents among `courses` have been reviewed."""
        resolved, campaign = self.resolved, self.resolved.campaign
        if self.mode.fresh:
            self._scheduler.check(campaign.resources, f"{campaign.where}.resources")
            self.holdings.refuse_strangers()
        self.holdings.read_warnings()
        records = self.ledger.records
        if self.mode.thorough:
            self.holdings.find_damage((resolved.specs.keys() & records.keys()) - campaign.exclude.keys())
        needed = [courses[need.campaign] for need in campaign.needs]
        parents = {course.name: (course.resolved.campaign, course.standings) for course in needed}
        tasks = [spec.task for spec in resolved.specs.values()]
        related = families(campaign, tasks, parents)
        self.standings: dict[str, TaskStatus] = match_records(resolved, related, records)
        if self.ledger.annotate(list(adoptions(self.standings, records, with_links=self.mode.thorough))):
            self.standings = match_records(resolved, related, records)
        self._commit(self.holdings.verify(self.standings.values(), checker))
        if self.mode.fresh:
            self._commit(list(self._forgiven()))
        if campaign.recompute == "never":
            self._recall_params()
        replace_held = self.mode.retry_failed
        self.plan = plan(resolved, self.standings, records, jobs, self.order, self.slots, replace_held=replace_held)
        self.idle_notice = explain_idle(self.standings.values(), resolved, self.order, jobs, self.slots)
        self.idle_notice = waiting_notice(self.starting) or self.idle_notice

    @property
    def starting(self) -> list[TaskStatus]:
        return [standing for standing in self.standings.values() if standing.start]

    @property
    def is_unmatchable(self) -> bool:
        return any(each.problem and each.problem.cause == "unmatchable" for each in self.standings.values())

    def withdraw(self, jobs: Mapping[str, Job]) -> None:
        withdrawals = self.plan.withdraw
        news = [
            _withdrawn(record, withdrawals[record.job].problem, jobs[record.job])
            for record in self.ledger.queued()
            if record.job in withdrawals
        ]
        for record in news:
            self.notes.add("Withdraw", withdrawals[record.job].problem.detail, record.label)
        self.ledger.commit(news)
        for even_running in () if self.mode.dry_run else (True, False):
            if ids := [jobs[name].id for name, why in withdrawals.items() if why.even_running == even_running]:
                self._scheduler.remove(ids, even_running=even_running)

    def start(self, courses: Mapping[str, CampaignReconciler], jobs: dict[str, Job]) -> None:
        """Submit as much as the limits allow, and add it to `jobs`."""
        now = time.time()
        if not (starting := [each for each in self.starting if each.start and each.start.not_before <= now]):
            return
        if self.mode.dry_run:
            self._note_starts(starting)
            return
        in_a_submit, in_the_queue = self._scheduler.limits(self.resolved.campaign.resources)
        most_jobs = in_the_queue - len(jobs)
        if most_jobs <= 0 and all(batch_of(name) == FOLLOWER for name in jobs):
            self.idle_notice = Problem("queue_full", "Your other jobs fill the queue, up to the site's limit")
        if most_running := self.resolved.campaign.max_running:
            most_jobs = min(most_jobs, most_running - len({record.job for record in self.ledger.queued()}))
        if seats := self.resolved.launch.seats:
            most_jobs = min(most_jobs, seats - seats_taken(self.resolved.launch.runtime, jobs, self.workspace))
        seconds = typical_seconds(self.resolved, self.ledger.records.values())
        largest = largest_result(self.ledger.records.values())
        results = {name: course.resolved.results for name, course in courses.items()}
        for lot in lots(
            starting, self.resolved, seconds, self.slots(), self.plan.blame.bad, most_jobs, in_a_submit, seats, largest
        ):
            jobs |= submit(lot, self.resolved, results, self.ledger, self.workspace, self._scheduler)
            submitted = [standing for pack in lot.packs for standing in pack]
            self._note_starts(submitted)
            for standing in submitted:
                standing.record, standing.start = self.ledger.records[standing.label], None
        standings = self.standings.values()
        self.idle_notice = self.idle_notice or explain_idle(standings, self.resolved, self.order, jobs, self.slots)

    def _note_starts(self, standings: Iterable[TaskStatus]) -> None:
        for standing in standings:
            self.notes.add("Submit", standing.start.reason if standing.start else "", standing.label)

    def _commit(self, records: Sequence[Record]) -> None:
        self.ledger.commit(records)
        for record in records:
            if self.standings[record.label].record:
                self.standings[record.label].record = record

    def _forgiven(self) -> Iterator[Record]:
        """While a task waits for its parents, its latest record may yet turn out to be the current one."""
        for label, standing in self.standings.items():
            record = standing.record if standing.key else self.ledger.records.get(label)
            if record and self.order.picks(label) and label not in self.resolved.campaign.exclude:
                new = forgiven(record, is_current=standing.record is not None, retry_failed=self.mode.retry_failed)
                if new is not record:
                    yield new

    def _recall_params(self) -> None:
        """A result that `recompute: never` has kept goes with the parameters that made it."""
        for standing in self.standings.values():
            record, key = standing.record, standing.spec.key
            if record and any(record.key[part] != key.get(part) for part in ("arguments", "inputs")):
                standing.made_with = self.holdings.origins.params_of(record)


def _withdrawn(record: Record, problem: Problem, job: Job) -> Record:
    held_at = record.held_at or (time.time() if job.state is JobState.HELD else None)
    return replace(periods.as_removed(record, job), problem=problem, worker=job.worker, held_at=held_at)
