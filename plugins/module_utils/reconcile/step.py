"""The one way in which a project moves forward: lock, observe, collect, verify, plan, submit."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..disk import locked, write_text
from ..errors import RoostError
from ..model.causes import Problem
from ..model.jobs import Job, JobState
from ..schedulers.base import Scheduler
from ..store.layout import Home, Workspace
from ..store.ledger import Ledger
from ..store.orders import RunRequest, open_campaigns, read_request, refuse_to_leave_behind, write_request
from ..store.seeds import note_beginning
from ..tasks.column_types import note_columns
from ..tasks.resolve import ResolvedCampaign
from ..verify.checker import Checker
from . import follower, recompute
from .campaign import CampaignReconciler
from .collect import collect
from .fingerprints import Look, confirm, look
from .mode import Mode
from .outlook import Outlook


class SupersededError(RoostError):
    """The run that started last says what is wanted. Otherwise two could undo each other's work for ever."""


@dataclass(frozen=True)
class Request:
    campaigns: Sequence[ResolvedCampaign]  # parents first
    mode: Mode
    identities: Mapping[str, str] = field(default_factory=dict)  # of the orders that a later call follows
    picked: Mapping[str, list[str] | None] = field(default_factory=dict)
    max_recompute: float = math.inf
    use_follower: bool = True


@dataclass
class Progress:
    courses: dict[str, CampaignReconciler]
    jobs: dict[str, Job]
    began_with: dict[str, list[int]]  # each campaign's submitted tasks and jobs before this call
    notices: dict[str, list[Problem]]
    unseen_jobs: int | None = None  # how many the ledger has, if a forecast could not read the queue
    differences: list[dict[str, str]] = field(default_factory=list)
    refusal: str | None = None
    undecided: bool = False  # some files have changed, and only jobs that are still running can tell who did it
    moving: set[str] = field(default_factory=set)  # the campaigns that are worth waiting for
    outlook: Outlook = field(default_factory=Outlook)

    @property
    def is_stuck(self) -> bool:
        return any(course.is_unmatchable for course in self.courses.values())

    @property
    def next_start(self) -> float:
        """When a task that waits for a time, as for a licence, is due."""
        starts = (standing.start for course in self.courses.values() for standing in course.starting)
        return min((start.not_before for start in starts if start and start.not_before), default=math.inf)


class Reconciler:
    """Advances one project. A caller that lives long keeps it, and so reads only what is new in the ledgers."""

    def __init__(self, home: Home, workspace: Workspace, scheduler: Scheduler, *, patience: float = math.inf) -> None:
        self._home, self._workspace, self._scheduler, self._patience = home, workspace, scheduler, patience
        self._ledgers: dict[str, Ledger] = {}

    def advance(self, request: Request) -> Progress:
        """Do all that can be done now, without waiting. It is safe to kill at any point, and to call twice at once."""
        with locked(self._workspace.lock, read_only=request.mode.dry_run, patience=self._patience):
            return self.step(request)

    def step(self, request: Request, jobs: dict[str, Job] | None = None, *, as_follower: bool = False) -> Progress:
        """`advance` for a caller that holds the lock, and may have read the queue under it."""
        dry_run, ledgers = request.mode.dry_run, self._read_ledgers(request)
        # The queue is read before the disk: a job that is not in the queue has delivered all that it ever will.
        totals = {name: [ledger.totals[key] for key in ("submitted", "jobs")] for name, ledger in ledgers.items()}
        progress = Progress({}, {}, totals, {name: [] for name in ledgers})
        self._observe(request, progress, ledgers, jobs)
        ended = {
            name: collect(ledger, name, progress.jobs, self._workspace, self._scheduler, dry_run=dry_run)
            for name, ledger in ledgers.items()
        }
        seen = Look(list(request.campaigns), progress.notices)
        if request.mode.thorough:
            seen = look(request.campaigns, ledgers, progress.jobs, self._workspace)
        progress.notices, progress.undecided = seen.notices, seen.undecided
        for resolved in seen.campaigns:
            course = progress.courses[resolved.campaign.name] = self._open(resolved, request)
            for label in ended[course.name]:
                course.notes.add("Collect", "ended", label)
        self._review(progress)
        if request.mode.fresh:
            recompute.explain(progress.courses, progress.notices)
            progress.differences = list(filter(None, map(recompute.differences, progress.courses.values())))
            progress.refusal = recompute.refusal(progress.courses, self._workspace, request.max_recompute)
        if not (dry_run or progress.refusal):
            seen.keep(self._workspace)
        if dry_run or not progress.refusal:
            self._act(request, progress, as_follower)
        tasks = sum(len(resolved.specs) for resolved in request.campaigns)
        progress.outlook = Outlook.of(self._workspace, progress.jobs, tasks, progress.next_start)
        return progress

    def _read_ledgers(self, request: Request) -> dict[str, Ledger]:
        names = [resolved.campaign.name for resolved in request.campaigns]
        if request.mode.fresh:
            refuse_to_leave_behind(set(open_campaigns(self._workspace)).difference(names), self._workspace)
        for name in names:
            if name in self._ledgers:
                self._ledgers[name].refresh()
            else:
                self._ledgers[name] = Ledger(self._workspace.ledger(name), dry_run=request.mode.dry_run)
        return {name: self._ledgers[name] for name in names}

    def _open(self, resolved: ResolvedCampaign, request: Request) -> CampaignReconciler:
        name = resolved.campaign.name
        order = read_request(self._workspace, name)
        if request.mode.fresh:
            order = _new_order(resolved, order, request.picked.get(name))
        elif name not in request.identities:  # only looking
            order = replace(order, picked=None)
        elif order.identity != request.identities[name]:
            raise SupersededError(
                f"Another run has since changed the campaign {name!r}, and carries it on. This one stops."
            )
        return CampaignReconciler(resolved, self._ledgers[name], order, self._workspace, self._scheduler, request.mode)

    def _observe(
        self, request: Request, progress: Progress, ledgers: Mapping[str, Ledger], seen: dict[str, Job] | None
    ) -> None:
        queued = {record.job: record for ledger in ledgers.values() for record in ledger.queued()}
        shares_seats = any(resolved.launch.seats for resolved in request.campaigns) and not request.mode.dry_run
        self._keep_to_one_scheduler(bool(queued), dry_run=request.mode.dry_run)
        try:
            if seen is not None:
                progress.jobs = seen
            elif queued or shares_seats or follower.appointed(self._workspace):
                progress.jobs = self._scheduler.observe()
        except RoostError:
            if not request.mode.dry_run:  # in which a stopped personal pool has not been started
                raise
            progress.unseen_jobs = len(queued)
            progress.jobs = {name: Job(record.job_id or "", JobState.IDLE) for name, record in queued.items()}

    def _keep_to_one_scheduler(self, has_jobs: bool, *, dry_run: bool) -> None:
        """Another would take the queued jobs for lost, and start their tasks a second time."""
        note, name = self._workspace.scheduler, self._scheduler.name
        earlier = note.read_text("ascii") if note.exists() else None
        if has_jobs and earlier not in (None, name):
            raise RoostError(
                f"roost_scheduler: expected {earlier}, which has jobs of this project, found {name}. "
                f"First run the project to its end with {earlier}, or give it another roost_project_name."
            )
        if earlier != name and not dry_run:
            write_text(note, name)

    def _review(self, progress: Progress) -> None:
        with Checker() as checker:
            while True:
                for course in progress.courses.values():
                    course.review(progress.courses, progress.jobs, checker)
                if not _parents_are_damaged(progress.courses):
                    return

    def _act(self, request: Request, progress: Progress, as_follower: bool) -> None:
        courses, mode = progress.courses, request.mode
        if not mode.dry_run:
            # The follower is there before the first job, so that the controller may die at any moment after that.
            self._store_orders(progress)
            under_way = [course.resolved for course in courses.values() if course.order.open]
            if not as_follower and request.use_follower and under_way:
                resolved = min(under_way, key=lambda each: each.campaign.resources.gpus)  # the follower needs none
                appoint = (self._home, self._workspace, self._scheduler, resolved, progress.jobs)
                if trouble := follower.ensure(*appoint, replace_failed=mode.fresh):
                    progress.notices[resolved.campaign.name].append(trouble)
        for course in courses.values():
            course.holdings.place(course.standings)
            course.withdraw(progress.jobs)
            course.start(courses, progress.jobs)
        if not mode.dry_run:
            awaited = _under_way(courses, progress.jobs, for_the_play=True)
            progress.moving = {name for name in courses if awaited[name]}
            if not open_campaigns(self._workspace):
                follower.retire(self._workspace, self._scheduler, {} if as_follower else progress.jobs)

    def _store_orders(self, progress: Progress) -> None:
        kept = None
        for name, under_way in _under_way(progress.courses, progress.jobs, for_the_play=False).items():
            course = progress.courses[name]
            if not course.order.snapshot:
                note_beginning(course.resolved.campaign, self._workspace)
                note_columns(course.resolved.snapshot, course.resolved.campaign, self._workspace)
                kept = kept or course.resolved.snapshot.keep(self._workspace)
            if course.order.open and not under_way:
                confirm(course.resolved, self._workspace)
            fitted = not course.is_unmatchable if course.mode.fresh else course.order.fitted
            course.order = replace(
                course.order, snapshot=course.order.snapshot or kept or "", open=under_way, fitted=fitted
            )
            if course.order != read_request(self._workspace, name):
                write_request(self._workspace, name, course.order)


def _new_order(resolved: ResolvedCampaign, earlier: RunRequest, picked: list[str] | None) -> RunRequest:
    """Work that is under way goes on when a run picks other tasks of the same campaign."""
    if earlier.open and picked is not None:
        picked = None if earlier.picked is None else sorted({*picked, *earlier.picked})
    is_the_same = earlier.identity == resolved.identity and not resolved.snapshot.manifest.listing.get("tracked")
    return RunRequest(resolved.identity, earlier.snapshot if is_the_same else "", picked)


def _parents_are_damaged(courses: Mapping[str, CampaignReconciler]) -> bool:
    """A result may have been deleted or altered since the run began, and no child may start on it."""
    found = False
    for course in courses.values():
        for family in {id(standing.family): standing.family for standing in course.starting}.values():
            for name, parents in () if course.mode.thorough else family.parents.items():
                found |= courses[name].holdings.find_damage(parent.label for parent in parents)
    return found


def _under_way(
    courses: Mapping[str, CampaignReconciler], jobs: Mapping[str, Job], *, for_the_play: bool
) -> dict[str, bool]:
    """Which campaigns can still come further by themselves. A play does not wait for a person to release a job."""
    paused = {name for name, job in jobs.items() if for_the_play and job.cause == "held_by_person"}
    result: dict[str, bool] = {}
    for name, course in courses.items():
        queued = {record.job for record in course.ledger.queued()}
        live = queued - (paused - course.plan.withdraw.keys())
        waiting = any(standing.family.state == "waiting" for standing in course.standings.values())
        result[name] = (
            bool(live)
            or (bool(course.starting) and not queued)
            or (waiting and any(result[need.campaign] for need in course.resolved.campaign.needs))
        )
    return result
