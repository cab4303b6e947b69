"""Trying each runtime on each worker for which no verdict still holds."""

from __future__ import annotations

import shutil
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..campaign.verdicts import FAILED, LOADS, UNTESTED, Verdict, read_verdicts, write_verdicts
from ..disk import digest
from ..errors import time_text
from ..home import Home, Workspace
from ..schedulers.base import Batch, JobState, Scheduler, Slot, job_name
from ..schedulers.offers import fitting, room
from .trial import Trial

_UNTESTED_FOR = 24 * 3600  # seconds for which a worker that took no job is not waited for again
_PAUSE = 0.25


@dataclass
class Row:
    """One runtime on one worker."""

    worker: str
    trial: Trial
    subject: str
    means: str
    verdict: Verdict | None = None  # None while a job is due

    def conclude(self, verdict: Verdict, home: Home) -> None:
        self.verdict = replace(verdict, subject=self.subject, means=self.means, at=time.time())
        key = self.trial.runtime.key
        write_verdicts(home, key, {**read_verdicts(home, key), self.worker: self.verdict})


def plan(trial: Trial, slots: Sequence[Slot], known: dict[str, Verdict], *, retry_failed: bool) -> Iterator[Row]:
    """What is only true for now, such as a busy worker or a lost mount, is shown and never stored."""
    key, wanted = trial.runtime.key, trial.wanted
    by_worker = defaultdict(list)
    for slot in fitting(slots, replace(trial.resources, cpus=1, memory=1, disk=1)):
        by_worker[slot.worker].append(slot)
    for worker, own in sorted(by_worker.items()):
        subject = digest([trial.title, own[0].system, own[0].runtimes.get(key)])
        means = digest([wanted.build.archive.name, wanted.launch.environment, own[0].started])
        row = Row(worker, trial, subject, means)
        free, total = room(own, trial.resources)
        if key in own[0].lacks:
            row.verdict = Verdict(UNTESTED, f"it does not offer it now: {own[0].lacks[key]}")
        elif worker in known and _still_holds(known[worker], row, retry_failed):
            row.verdict = known[worker]
        elif not free:
            row.verdict = Verdict(UNTESTED, "it is busy" if total else "it is too small for roost_default_resources")
        yield row


def _still_holds(verdict: Verdict, row: Row, retry_failed: bool) -> bool:
    if verdict.subject != row.subject:
        return False
    if verdict.state == FAILED:
        return verdict.means == row.means and not retry_failed
    if verdict.state == UNTESTED:
        return time.time() - verdict.at < _UNTESTED_FOR and not retry_failed
    return not (verdict.state == LOADS and row.trial.computes)


def try_workers(rows: Sequence[Row], home: Home, scheduler: Scheduler, patience: float) -> None:
    """A job gets `patience` seconds to start. The wrapper then keeps its time. No job is left in the queue."""
    batches = Workspace(home.qualify).batches
    _clear(scheduler)  # of a run that was killed
    shutil.rmtree(batches, ignore_errors=True)
    waiting: dict[str, tuple[Row, Batch]] = {}
    try:
        for row in rows:
            batch = row.trial.batch(row.worker, batches)
            scheduler.submit(batch)
            waiting[job_name(batch.tag, 0)] = row, batch
        began = time.monotonic()
        while waiting:
            time.sleep(max(_PAUSE, (time.monotonic() - began) / 20))
            jobs = scheduler.observe()
            for name, (row, batch) in list(waiting.items()):
                if (job := jobs.get(name)) is None:
                    row.conclude(row.trial.judge(batch), home)
                elif job.state is JobState.HELD:
                    row.conclude(Verdict(UNTESTED, f"its job was held: {job.reason}"), home)
                elif time.monotonic() - began > patience + (job.state is JobState.RUNNING) * row.trial.longest:
                    state = job.state.value
                    row.conclude(Verdict(UNTESTED, f"its job was still {state} after {time_text(job.seconds)}"), home)
                if row.verdict:
                    del waiting[name]
    finally:
        _clear(scheduler)


def _clear(scheduler: Scheduler) -> None:
    if ids := [job.id for job in scheduler.observe().values()]:
        scheduler.remove(ids)
