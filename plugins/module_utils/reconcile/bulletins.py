"""How far each campaign had come at the last step, for a waiting play to show without taking a step of its own."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..disk import write_text
from ..schedulers.base import Scheduler
from ..store.layout import Workspace
from ..store.orders import read_request
from . import summary
from .outlook import Outlook
from .step import Progress

_OLDEST = 1200  # seconds, in which a follower that works has written again


@dataclass(frozen=True)
class Bulletin:
    identity: str
    counts: dict[str, Any]  # with all the tasks and jobs that were ever submitted
    moving: bool
    outlook: Outlook
    at: float

    def counts_since(self, since: list[int]) -> dict[str, Any]:
        return {**self.counts, "submitted": self.counts["submitted"] - since[0], "jobs": self.counts["jobs"] - since[1]}


def post(progress: Progress, workspace: Workspace, scheduler: Scheduler) -> None:
    for name, course in progress.courses.items():
        counts = summary.counts(course, progress.jobs, (0, 0))
        counts["notices"] = summary.notices(course, scheduler, progress.notices[name])
        moving = name in progress.moving and not progress.is_stuck
        bulletin = Bulletin(course.order.identity, counts, moving, progress.outlook, time.time())
        write_text(workspace.bulletins / f"{name}.json", json.dumps(bulletin, default=vars))


def withdraw(workspace: Workspace) -> None:
    """A follower that cannot work leaves the steps, and so its error, to the play."""
    for path in workspace.bulletins.glob("*.json"):
        path.unlink(missing_ok=True)


def under_way(workspace: Workspace, identities: Mapping[str, str]) -> dict[str, Bulletin]:
    """One for each of these orders, if they say that there is more to wait for. Otherwise none."""
    try:
        texts = {name: json.loads((workspace.bulletins / f"{name}.json").read_bytes()) for name in identities}
        found = {name: Bulletin(**{**text, "outlook": Outlook(**text["outlook"])}) for name, text in texts.items()}
    except (OSError, ValueError, TypeError, KeyError):  # withdrawn, or written by another release
        return {}
    orders = {name: read_request(workspace, name) for name in identities}
    current = all(found[name].identity == identity == orders[name].identity for name, identity in identities.items())
    live = [found[name] for name, order in orders.items() if order.open and found[name].moving]
    return found if current and live and all(time.time() - each.at < _OLDEST for each in live) else {}
