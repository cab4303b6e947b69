"""Stopping a project's work. It needs nothing but the ledger, so a mistake in the project does not stand in its way."""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ..disk import locked
from ..errors import RoostError, counted, listing, suggestion
from ..job import periods
from ..model.causes import Problem
from ..model.jobs import JobState
from ..planner.transitions import CANCELLED
from ..reconcile import follower
from ..reconcile.picking import named_labels, picks_all
from ..schedulers.base import Scheduler
from ..store.layout import Workspace
from ..store.ledger import Ledger
from ..store.orders import ProjectSnapshot, RunRequest, open_campaigns, read_request, write_request
from ..tasks.inputs import expand

_PATIENCE = 20  # seconds for removed jobs to leave the queue


def cancel(
    only: Collection[str], raw_labels: Any, workspace: Workspace, scheduler: Scheduler, *, dry_run: bool
) -> list[str]:
    """The ledger is written before any job is removed, so that nothing takes the tasks for lost."""
    known = workspace.campaigns()
    for name in set(only).difference(known):
        raise RoostError(f"roost_only: no campaign {name!r} of this project has ever run. {suggestion(name, known)}")
    if not known:
        return []
    actions, removed = [], set()
    with locked(workspace.lock, read_only=dry_run):
        ledgers = {name: Ledger(workspace.ledger(name), dry_run=dry_run) for name in only or known}
        orders = {name: read_request(workspace, name) for name in ledgers}
        labels = None
        if not picks_all(raw_labels):
            labels = named_labels(raw_labels, _ordered_labels(orders, workspace))

        for name, order in orders.items():
            if labels is None:
                new = replace(order, all_cancelled=True, open=False)
            else:
                new = replace(order, cancelled=sorted({*order.cancelled, *labels}))
            if order.open and new != order:
                actions.append(f"Cancel {'what is left' if labels is None else listing(sorted(labels), 5)} of {name}")
                if not dry_run:
                    write_request(workspace, name, new)

        is_live = follower.appointed(workspace) or any(ledger.queued() for ledger in ledgers.values())
        jobs = scheduler.observe() if is_live else {}
        for name, ledger in ledgers.items():
            live = [record for record in ledger.queued() if record.job in jobs]
            doomed = {record.job for record in live if labels is None or record.label in labels}
            ids = [jobs[job].id for job in sorted(doomed) if jobs[job].state is not JobState.LEAVING]
            why = Problem("withdrawn", CANCELLED.detail)
            stopped = (periods.as_removed(record, jobs[record.job]) for record in live if record.job in doomed)
            ledger.commit(replace(record, problem=why) for record in stopped)
            if ids:
                actions.append(f"Remove {counted(len(ids), 'job')} of {name}: {listing(ids, 5)}")
                if not dry_run:
                    scheduler.remove(ids)
                    removed |= doomed
        if not dry_run and not open_campaigns(workspace):
            follower.retire(workspace, scheduler, jobs)

    deadline = time.monotonic() + _PATIENCE
    while removed and removed & scheduler.observe().keys() and time.monotonic() < deadline:
        time.sleep(0.5)
    return actions


def _ordered_labels(orders: Mapping[str, RunRequest], workspace: Workspace) -> set[str]:
    snapshots = {
        name: ProjectSnapshot.kept(name, workspace) for name in {order.snapshot for order in orders.values()} if name
    }
    ordered = ((name, snapshots[order.snapshot]) for name, order in orders.items() if order.snapshot)
    return {
        label
        for name, snapshot in ordered
        for label in expand(snapshot.project.campaigns[name], snapshot.manifest).points
    }
