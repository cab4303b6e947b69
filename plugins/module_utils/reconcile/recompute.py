"""Telling the user what finished work a run would do again, and why."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ..errors import counted, listing, time_text
from ..model.causes import Problem
from ..spec.labels import names_in
from ..store import results
from ..store.layout import Workspace
from ..store.ledger import Record
from ..store.orders import read_request
from .campaign import CampaignReconciler
from .provenance import app_files, own_origin, shared_origin

_MOST_IN_A_DIFF = 20  # tasks of a campaign


def explain(courses: Mapping[str, CampaignReconciler], notices: Mapping[str, list[Problem]]) -> None:
    for name, course in courses.items():
        if earlier := _relabelled(course):
            new = next(standing.label for standing in course.starting if standing.label not in course.ledger.records)
            detail = (
                f"The default label is made of the parameters, and they have changed: {counted(len(earlier), 'task')} "
                f"labelled like {earlier[0].label!r} would be new ones labelled like {new!r}"
            )
            notices[name].append(Problem("relabelled", detail))


def refusal(courses: Mapping[str, CampaignReconciler], workspace: Workspace, most_seconds: float) -> str | None:
    """Why the run must stop before it changes anything. Work that an earlier run has begun to redo is not counted."""
    redone = {}
    for name, course in courses.items():
        order = read_request(workspace, name)
        if not (order.open and order.identity == course.order.identity and order.picked == course.order.picked):
            renamed = [*_relabelled(course), *_with_other_labels(course)]
            redone[name] = _outdated(course) | {record.label: "relabelled" for record in renamed}
    seconds = {
        name: sum(courses[name].ledger.records[label].seconds or 0 for label in labels)
        for name, labels in redone.items()
    }
    if sum(seconds.values()) <= most_seconds:
        return None
    parts = [
        f"{counted(len(reasons), 'task')} of {name} ({listing(dict.fromkeys(reasons.values()), 3)})"
        for name, reasons in redone.items()
        if reasons
    ]
    return (
        f"This run would redo {time_text(sum(seconds.values()))} of finished work, and roost_max_recompute is "
        f"{time_text(most_seconds)}: {'; '.join(parts)}. Nothing was submitted or moved. --check --diff shows what "
        "changed. To go on, raise roost_max_recompute; to keep the results, undo the change or set recompute: never."
    )


def differences(course: CampaignReconciler) -> dict[str, str] | None:
    """What has changed for the tasks that run again, as the before and after of a diff."""
    changed = [
        (standing, earlier)
        for standing in course.standings.values()
        if standing.key and (earlier := course.ledger.records.get(standing.label)) and earlier.key != standing.key
    ]
    shared = {**shared_origin(course.resolved), "files": app_files(course.resolved)}
    before: dict[str, None] = {}
    after: dict[str, None] = {}
    for standing, earlier in changed[:_MOST_IN_A_DIFF]:
        old, new = (
            _flat(origin) for origin in (course.holdings.origins.of(earlier), {**shared, **own_origin(standing)})
        )
        for path in {**old, **new}:
            if old.get(path) != new.get(path):
                title = path if path.partition(" ")[0] in shared else f"{standing.label}: {path}"
                for lines, side in ((before, old), (after, new)):
                    lines.update({f"{title} = {side[path]}\n": None} if path in side else {})
    if not after and not before:
        return None
    some = f" (the first {_MOST_IN_A_DIFF} of {len(changed):,} tasks)" if len(changed) > _MOST_IN_A_DIFF else ""
    headers = {"before_header": f"{course.name}, as it ran", "after_header": f"{course.name}, as it is wanted{some}"}
    return {**headers, "before": "".join(before), "after": "".join(after)}


def _flat(origin: Mapping[str, Any], above: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, value in origin.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{above}{name} ")
        else:
            flat[f"{above}{name}"] = json.dumps(value, ensure_ascii=False)[:500]
    return flat


def _outdated(course: CampaignReconciler) -> dict[str, str]:
    """The verified tasks that are to run again, now or after their parents, with the reason."""
    reasons = {}
    for label, standing in course.standings.items():
        earlier = course.ledger.records.get(label)
        if earlier and earlier.was_verified and standing.state == "pending" and course.order.picks(label):
            reasons[label] = standing.start.reason if standing.start else "their parents run again"
    return reasons


def _relabelled(course: CampaignReconciler) -> list[Record]:
    """Published results that lose their tasks only because the default label has taken another form."""
    records = course.ledger.records
    new = next((standing.label for standing in course.starting if standing.label not in records), None)
    if new is None or course.resolved.campaign.label is not None:
        return []
    forms = {tuple(names_in(label)) for label in course.standings}
    return [record for record in _leaving(course) if tuple(names_in(record.label)) not in forms]


def _with_other_labels(course: CampaignReconciler) -> list[Record]:
    """Published results that leave while new tasks would do the same work."""

    def work(key: Mapping[str, str]) -> tuple[str, str]:
        return key["arguments"], key["inputs"]

    new = {work(each.spec.key) for each in course.starting if each.label not in course.ledger.records}
    return [record for record in _leaving(course) if work(record.key) in new] if new else []


def _leaving(course: CampaignReconciler) -> list[Record]:
    records = course.ledger.records
    labels = (results.folders_in(course.holdings.folders[0]) & records.keys()) - course.standings.keys()
    return [records[label] for label in sorted(labels)]
