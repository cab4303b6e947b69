"""`roost_labels`: which tasks a run is about."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..errors import RoostError, suggestion
from ..planner.dependencies import ParentIndex
from ..spec import fields
from ..tasks.resolve import ResolvedCampaign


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


def pick(campaigns: Sequence[ResolvedCampaign], raw: Any) -> Mapping[str, list[str] | None]:
    """For each campaign, the tasks with these labels and the parents that they need. None is all."""
    by_name = {resolved.campaign.name: resolved for resolved in campaigns}
    if picks_all(raw):
        return dict.fromkeys(by_name)
    labels = named_labels(raw, {label for resolved in campaigns for label in resolved.specs})
    picked = {name: labels & resolved.specs.keys() for name, resolved in by_name.items()}
    for name, resolved in reversed(by_name.items()):
        for need in resolved.campaign.needs:
            parent_index = ParentIndex(need, resolved.campaign, by_name[need.campaign].points)
            children = picked[name] - resolved.campaign.exclude.keys()
            for group in {parent_index.group_of(label, resolved.specs[label].task.params) for label in children}:
                picked[need.campaign].update(parent_index.labels[group])
    return {name: sorted(chosen) for name, chosen in picked.items()}
