"""`roost_labels`: which tasks a run is about."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ..errors import RoostError, suggestion
from ..spec import fields
from ..spec.campaigns import Campaign
from ..spec.values import Params
from .dependencies import ParentIndex


def picks_all(raw: Any) -> bool:
    return raw in (None, "", [])


def named_labels(raw: Any, known: Collection[str]) -> set[str]:
    """Text holds a label a line. Commas part labels too, where that is no label's own comma."""
    if raw is None or isinstance(raw, list):
        labels = fields.names(raw, "roost_labels")
    else:
        labels = []
        for line in filter(str.strip, fields.scalar_text(raw, "roost_labels").splitlines()):
            parts = [part.strip() for part in line.split(",")]
            if line in known:
                labels.append(line)
            else:
                labels += parts if all(part in known for part in parts) else [line.strip()]
    for label in labels:
        if label not in known:
            raise RoostError(f"roost_labels: no task has the label {label!r}. {suggestion(label, known)}")
    return set(labels)


def pick(
    campaigns: Sequence[Campaign], points_of: Callable[[str], Mapping[str, Params]], raw: Any
) -> Mapping[str, frozenset[str] | None]:
    """For each campaign, the tasks with these labels and the parents that they need. None is all."""
    if picks_all(raw):
        return dict.fromkeys(campaign.name for campaign in campaigns)
    points = {campaign.name: points_of(campaign.name) for campaign in campaigns}
    labels = named_labels(raw, set[str]().union(*points.values()))
    picked = {name: labels & each.keys() for name, each in points.items()}
    for campaign in reversed(campaigns):
        children = picked[campaign.name] - campaign.exclude.keys()
        for need in campaign.needs:
            parents = ParentIndex(need, campaign, points[need.campaign])
            for group in {parents.group_of(label, points[campaign.name][label]) for label in children}:
                picked[need.campaign].update(parents.labels[group])
    return {name: frozenset(chosen) for name, chosen in picked.items()}
