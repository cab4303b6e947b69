"""One campaign's share of a call of `advance()`: first it is reviewed, and then what was planned is done."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ..errors import RoostError, counted, listing
from ..home import Workspace
from ..results.checker import Checker
from ..results.problems import Problem
from ..schedulers.base import FOLLOWER, Job, JobState, Scheduler, batch_of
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
        if self.mode.fresh:
            self._scheduler.check(campaign.resources, f"{campaign.where}.resources")
            self._refuse_strangers()
        for label in collect(self.ledger, self.name, jobs, self.workspace, self._scheduler, dry_run=self.mode.dry_run):
            self.note("Collect", "ended", label)
        records = self.ledger.records
        if self.mode.thorough:
            self.find_damage(label for label in wanted.goals if label in records and label not in campaign.exclude)
        needed = [courses[need.campaign] for need in campaign.needs]
        parents = {course.name: (course.wanted.campaign, course.standings) for course in needed}
        tasks = [goal.task for goal in wanted.goals.values()]
        self.standings: dict[str, Standing] = match_records(wanted, families(campaign, tasks, parents), records)
        recorded = [standing for standing in self.standings.values() if standing.record]
        self._commit([new for standing in recorded if (new := self._verify(standing, checker))])
        if self.mode.fresh:
            self._commit([new for standing in self.standings.values() if (new := self._forgive(standing))])
        for standing in recorded:
            self._recall_params(standing)
        replace_held = self.mode.retry_failed
        self.plan = plan(wanted, self.standings, records, jobs, self.order, self.slots, replace_held=replace_held)
        self.idle_notice = explain_idle(self.standings.values(), wanted, self.order, jobs, self.slots)
        self.idle_notice = waiting_notice(self.starting) or self.idle_notice

    @property
    def starting(self) -> list[Standing]:
        return [standing for standing in self.standings.values() if standing.start]

    @property
    def is_unmatchable(self) -> bool:
        return any(each.problem and each.problem.cause == "unmatchable" for each in self.standings.values())

    def find_damage(self, labels: Iterable[str]) -> bool:
        """Look at these tasks' verified results now. If any record changes, the campaign needs another review."""
        verified = (record for label in labels if (record := self.ledger.records[label]).was_verified)
        results = self.results
        news = [new for record in verified if (new := self._as_found(record, results)) != record]
        self.ledger.commit(news)
        return bool(news)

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
            _withdrawn(record, withdrawals[record.job].problem, jobs[record.job])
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
        if self.mode.dry_run:
            self._note_starts(starting)
            return
        in_a_submit, in_the_queue = self._scheduler.limits(self.wanted.campaign.resources)
        most_jobs = in_the_queue - len(jobs)
        if most_jobs <= 0 and all(batch_of(name) == FOLLOWER for name in jobs):
            self.idle_notice = Problem("queue_full", "Your other jobs fill the queue, up to the site's limit")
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
            submitted = [standing for pack in lot.packs for standing in pack]
            self._note_starts(submitted)
            for standing in submitted:
                standing.record, standing.start = self.ledger.records[standing.label], None
        standings = self.standings.values()
        self.idle_notice = self.idle_notice or explain_idle(standings, self.wanted, self.order, jobs, self.slots)

    def note(self, verb: str, reason: str, label: str) -> None:
        self.notes[verb, reason][label] = None

    def actions(self) -> list[str]:
        return [self.sentence(verb, reason, labels) for (verb, reason), labels in self.notes.items()]

    def sentence(self, verb: str, reason: str, labels: Collection[str]) -> str:
        return f"{verb} {counted(len(labels), 'task')} of {self.name} ({reason}): {listing(labels, 5)}"

    def _note_starts(self, standings: Iterable[Standing]) -> None:
        for standing in standings:
            self.note("Submit", standing.start.reason if standing.start else "", standing.label)

    def _refuse_strangers(self) -> None:
        """Somebody's own folder under a task's label would be moved aside, and then pruned."""
        campaign, records = self.wanted.campaign, self.ledger.records.keys()
        if not campaign.results_dir:
            return
        labels = self.wanted.goals.keys() - campaign.exclude.keys()
        claimed = labels | records if len(self.results) > 1 else labels - records
        if strangers := sorted(outputs.folders_in(self.wanted.results) & claimed):
            raise RoostError(
                f"{campaign.where}.results_dir: expected no folders with this campaign's labels but its own results, "
                f"found {listing(strangers, 5)} in {self.wanted.results}. Move them, or choose another results_dir."
            )

    def _commit(self, records: Sequence[Record]) -> None:
        self.ledger.commit(records)
        for record in records:
            if self.standings[record.label].record:
                self.standings[record.label].record = record

    def _verify(self, standing: Standing, checker: Checker) -> Record | None:
        record, goal = standing.record, standing.goal
        if record is None or record.files is None or record.state is State.PENDING:
            return None
        again = self.mode.fresh and record.cause in _CHECKED_AGAIN
        if not (goal.rules_apply_to(record.key) and (record.rules != goal.rules or again)):
            return None
        if (found := self._as_found(record, self.results)) != record:
            return found
        if record.rules not in (None, goal.rules):
            self.note("Check again", "verify rules changed", record.label)
        if self.mode.dry_run:
            return None
        folder = outputs.locate(record, self.name, self.workspace, self.results)
        judged = judge(record, goal, self.wanted, folder, self.workspace.attempt(record.job, record.slot), checker)
        if judged != record:
            self.origins.write_provenance(judged, self.name)
        return judged

    def _as_found(self, record: Record, results: Sequence[Path]) -> Record:
        return outputs.as_found(record, outputs.locate(record, self.name, self.workspace, results))

    def _forgive(self, standing: Standing) -> Record | None:
        """While a task waits for its parents, its latest record may yet turn out to be the current one."""
        record = standing.record if standing.key else self.ledger.records.get(standing.label)
        if record is None or not self.order.picks(record.label) or record.label in self.wanted.campaign.exclude:
            return None
        retry, failed = self.mode.retry_failed, record.state is State.FAILED
        if failed and (record.cause in _TRIED_AGAIN or (retry and not record.awaits_verdict)):
            reason = "roost_retry_failed is set" if retry else "its transfer had failed"
            return replace(record, state=State.PENDING, attempts=0, tried=[], problem=Problem("withdrawn", reason))
        if record.cause in _CHECKED_AGAIN and standing.record is None:
            return replace(record, rules=None)
        return replace(record, tried=[]) if retry and record.tried else None

    def _recall_params(self, standing: Standing) -> None:
        """A result that `recompute: never` has kept goes with the parameters that made it."""
        record, key = standing.record, standing.goal.key
        if record and any(record.key[part] != key.get(part) for part in ("arguments", "inputs")):
            standing.made_with = self.origins.params_of(record)


def _withdrawn(record: Record, problem: Problem, job: Job) -> Record:
    held_at = record.held_at or (time.time() if job.state is JobState.HELD else None)
    return replace(record, problem=problem, worker=job.worker, held_at=held_at)
