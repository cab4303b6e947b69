"""Which parents a task needs, and whether it may start on them. Nothing here touches a disk."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..disk import digest
from ..errors import RoostError, counted, listing, suggestion
from ..model.causes import Problem
from ..spec.campaigns import Campaign, Need
from ..spec.tasks import Task
from ..spec.values import Params, as_text, as_typed, spelling
from .status import Dependencies, TaskStatus

_NO_PARENTS = Dependencies()
_Values = tuple[str, ...]


class ParentIndex:
    """For one `needs` entry, the labels of the parents that match each child."""

    def __init__(self, need: Need, child: Campaign, parents: Mapping[str, Params]) -> None:
        self.need = need
        self._where = f"{child.where}.needs"
        self.labels: dict[_Values, list[str]] = defaultdict(list)
        for label, params in parents.items():
            self.labels[self._values(label, params, need.campaign)].append(label)
        self._child = child.name

    def group_of(self, label: str, params: Params) -> _Values:
        values = self._values(label, params, self._child)
        if values not in self.labels:
            wanted = ", ".join(f"{name}={value}" for name, value in zip(self.need.match, values)) or "any parameters"
            raise RoostError(
                f"{self._where}: the task {label} needs a task of {self.need.campaign} with {wanted}, "
                "and there is none. Add that one, or list this one in exclude."
            )
        return values

    def _values(self, label: str, params: Params, campaign: str) -> _Values:
        values = []
        for name in self.need.match:
            if (spelt := spelling(name, params)) is None:
                raise RoostError(
                    f"{self._where}: match names {name!r}, which the task {label} of {campaign} does not have. "
                    + suggestion(name, params)
                )
            values.append(as_text(params[spelt]))
        return tuple(values)


def families(
    campaign: Campaign, tasks: Collection[Task], parents: Mapping[str, tuple[Campaign, Mapping[str, TaskStatus]]]
) -> dict[str, Dependencies]:
    parent_indexes, verdicts = [], {}
    for need in campaign.needs:
        parent, standings = parents[need.campaign]
        parent_indexes.append(
            ParentIndex(need, campaign, {label: each.spec.task.params for label, each in standings.items()})
        )
        verdicts[need.campaign] = _failures_are_allowed(parent, standings.values())

    known: dict[tuple[_Values, ...], Dependencies] = {(): _NO_PARENTS}
    result = {}
    for task in tasks:
        try:
            asked = () if task.label in campaign.exclude else parent_indexes
            groups = tuple(parent_index.group_of(task.label, task.params) for parent_index in asked)
        except RoostError as error:  # validation has not seen a table that lies on the submit host
            result[task.label] = Dependencies("blocked", problem=Problem("blocked", str(error)))
            continue
        if groups not in known:
            matched = {
                parent_index.need.campaign: [
                    parents[parent_index.need.campaign][1][label] for label in parent_index.labels[group]
                ]
                for parent_index, group in zip(parent_indexes, groups)
            }
            known[groups] = _family(matched, verdicts)
        result[task.label] = known[groups]
    return result


def _failures_are_allowed(campaign: Campaign, standings: Collection[TaskStatus]) -> bool | None:
    """None while the tasks that are still pending could decide it."""
    states = Counter(standing.state for standing in standings)
    allowed = campaign.allow_failed.of(len(standings) - states["excluded"])
    if states["failed"] > allowed:
        return False
    return True if states["failed"] + states["pending"] <= allowed else None


def _family(matched: Mapping[str, Sequence[TaskStatus]], allowed: Mapping[str, bool | None]) -> Dependencies:
    waiting = False
    orphaned = None
    for campaign, standings in matched.items():
        states = {standing.state for standing in standings}
        lost = [standing for standing in standings if standing.state in ("failed", "blocked", "cancelled")]
        if fatal := [standing for standing in lost if _is_fatal(standing, allowed[campaign])]:
            return Dependencies("blocked", problem=_blocked_by(campaign, fatal))
        if "pending" in states or ("failed" in states and allowed[campaign] is None):
            waiting = True
        elif "verified" not in states:
            orphaned = (
                Dependencies("blocked", problem=_blocked_by(campaign, lost), tolerated=True)
                if lost
                else Dependencies("excluded")
            )
    if orphaned or waiting:
        return orphaned or Dependencies("waiting")
    verified = {
        campaign: [standing for standing in standings if standing.state == "verified"]
        for campaign, standings in matched.items()
    }
    received = {campaign: list(map(_as_received, standings)) for campaign, standings in verified.items()}
    return Dependencies("ready", verified, digest(received))


def _is_fatal(parent: TaskStatus, failures_are_allowed: bool | None) -> bool:
    if parent.state == "failed":
        return failures_are_allowed is False
    return not (parent.state == "blocked" and parent.family.tolerated)


def _as_received(parent: TaskStatus) -> list[Any]:
    return [parent.label, list(as_typed(dict(parent.params)).items()), parent.record and parent.record.result]


def _blocked_by(campaign: str, parents: Sequence[TaskStatus]) -> Problem:
    states = " or ".join(sorted({parent.state for parent in parents}))
    labels = listing((parent.label for parent in parents), 5)
    return Problem("blocked", f"It needs {counted(len(parents), states + ' task')} of {campaign}: {labels}", campaign)
