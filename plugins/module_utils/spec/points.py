"""A campaign's rows crossed with its sweep and split: each task's label and parameters."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..errors import RoostError
from .campaigns import Campaign
from .columns import Kept, Spellings
from .labels import default_label, explicit_label
from .values import Params, Spelt

MOST_TASKS = 1_000_000


def points_of(campaign: Campaign, rows: Sequence[Params], spellings: Spellings, kept: Kept) -> dict[str, Params]:
    """By label, in the order written."""
    own = list(_crossed(campaign, rows))
    labels = [_label(campaign, params, spellings.in_labels.get(row, {})) for row, params in own]
    times = Counter(labels)
    takes_spelling = campaign.label is not None and not kept.short_labels
    points: dict[str, Params] = {}
    for (row, params), short in zip(own, labels):
        label, texts = short, spellings.texts.get(row, {})
        if texts and (takes_spelling or times[short] > 1):  # 1.1 and 1.10 are two samples
            label = _label(campaign, params, {**texts, **spellings.in_labels.get(row, {})})
        if row in spellings.cells and campaign.exclude and times[short] == 1:  # which may have it in any spelling
            forms = (label, short, *(_label(campaign, params, each) for each in (texts, spellings.cells[row])))
            label = next((form for form in forms if form in campaign.exclude), label)
        if label in points:
            raise RoostError(
                f"{campaign.where}: two tasks have the label {label!r}. "
                "Remove the repeated one, or give `label` a placeholder that tells them apart."
            )
        points[label] = Spelt({**campaign.params, **params}, texts) if texts else {**campaign.params, **params}
    return points


def _crossed(campaign: Campaign, rows: Sequence[Params]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each task's row, and its own parameters."""
    where = campaign.where
    axes = {**campaign.sweep, **campaign.split}
    total = len(rows) * math.prod(axis.count for axis in axes.values())
    if total > MOST_TASKS:
        raise RoostError(
            f"{where}: expected at most {MOST_TASKS:,} tasks, found {total:,}. "
            "Shorten the sweep, or divide it between campaigns."
        )
    if twice := {name for row in rows for name in row} & axes.keys():
        source = "table" if campaign.table else "tasks"
        raise RoostError(f"{where}: {min(twice)!r} is set in both {source} and sweep. Keep one of them.")
    for (index, row), point in itertools.product(enumerate(rows), itertools.product(*axes.values())):
        yield index, {**row, **dict(zip(axes, point))}


def _label(campaign: Campaign, own: Params, texts: Mapping[str, str]) -> str:
    shown = {**own, **{name: f"{own[name][0]}-{own[name][-1]}" for name in campaign.split}}
    if campaign.label is None:
        return default_label({**shown, **texts} if texts else shown)
    params = {**campaign.params, **shown}
    return explicit_label(campaign.label, Spelt(params, texts) if texts else params, f"{campaign.where}.label")
