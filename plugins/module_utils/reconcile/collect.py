"""Bringing the ledger up to date with the jobs that have left the queue."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..job import periods
from ..model.jobs import Job
from ..schedulers.base import Scheduler
from ..store.layout import Workspace
from ..store.ledger import Ledger, Record
from .delivery import records_of_ended_job, remove_job_files

_MOST_UNCOMMITTED_BYTES = 1 << 28  # a delivery takes its space twice until its records are stored


def collect(
    ledger: Ledger, campaign: str, jobs: Mapping[str, Job], workspace: Workspace, scheduler: Scheduler, *, dry_run: bool
) -> list[str]:
    """Return the labels of the tasks whose jobs have delivered."""
    packs = defaultdict(list)
    for record in ledger.queued():
        packs[record.job].append(record)

    news: list[Record] = []
    observed: list[Record] = []
    ended: list[str] = []
    labels: list[str] = []
    size = 0
    for name, pack in packs.items():
        delivery = workspace.delivery(name)
        if job := jobs.get(name):
            news += [replace(record, job_id=job.id) for record in pack if record.job_id is None]
            observed += (periods.as_observed(record, job) for record in pack if record.job_id)
        elif not delivery.exists():
            news += records_of_ended_job(pack, campaign, workspace, scheduler)
            ended.append(name)
        else:
            labels += [record.label for record in pack]
            if not dry_run:
                news += records_of_ended_job(pack, campaign, workspace, scheduler)
                ended.append(name)
                size += delivery.stat().st_size
        if size > _MOST_UNCOMMITTED_BYTES:
            _store(ledger, news, ended, workspace)
            news, ended, size = [], [], 0
    _store(ledger, news, [] if dry_run else ended, workspace)
    ledger.annotate(observed)
    return labels


def _store(ledger: Ledger, records: Sequence[Record], ended: Sequence[str], workspace: Workspace) -> None:
    ledger.commit(records)
    for name in ended:
        remove_job_files(name, workspace)
