"""A campaign, expanded into its tasks."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from ..disk import digest
from ..errors import RoostError, suggestion
from .fields import wrong
from .project import Campaign
from .rules import Rules
from .values import Params, as_text, as_typed, fill

MOST_TASKS = 20_000  # what HTCondor takes in one submit
_LONGEST_FILE_NAME = 255  # bytes


@dataclass(frozen=True)
class Task:
    label: str
    params: Params
    arguments: list[Any]
    outputs: list[str]
    verify: dict[str, Rules]


def expand(campaign: Campaign) -> list[Task]:
    """One task for each row crossed with the sweep, in the order written."""
    total = len(campaign.tasks) * math.prod(map(len, campaign.sweep.values()))
    if total > MOST_TASKS:
        raise RoostError(
            f"{campaign.where}: expected at most {MOST_TASKS:,} tasks, found {total:,}. "
            "Shorten the sweep, or divide it between campaigns."
        )
    tasks: dict[str, Task] = {}
    for row, *point in itertools.product(campaign.tasks, *campaign.sweep.values()):
        if twice := row.keys() & campaign.sweep.keys():
            raise RoostError(f"{campaign.where}: {min(twice)!r} is set in both tasks and sweep. Keep one of them.")
        task = _task(campaign, {**row, **dict(zip(campaign.sweep, point))})
        if task.label in tasks:
            raise RoostError(
                f"{campaign.where}: two tasks have the label {task.label!r}. "
                "Remove the repeated one, or give `label` a placeholder that tells them apart."
            )
        tasks[task.label] = task
    return list(tasks.values())


def _task(campaign: Campaign, own: Mapping[str, Any]) -> Task:
    where = campaign.where
    params = {**campaign.params, **own}
    label = _default_label(own) if campaign.label is None else _label(campaign.label, params, f"{where}.label")
    convert = as_text if campaign.app.argument_style == "text" else as_typed
    arguments = [convert(argument) for argument in fill(campaign.args, params, f"{where}.args")]
    outputs = [_inner_path(pattern, params, f"{where}.outputs") for pattern in campaign.outputs]
    verify = {}
    for pattern, rules in campaign.verify.items():
        name = _inner_path(pattern, params, f"{where}.verify")
        if not any(name == output or fnmatchcase(name, output) or name.startswith(f"{output}/") for output in outputs):
            raise RoostError(f"{where}.verify: {name!r} is not among the outputs. {suggestion(name, outputs)}")
        verify[name] = rules.filled(params, f"{where}.verify.{pattern}")
    return Task(label, params, arguments, outputs, verify)


def _default_label(own: Mapping[str, Any]) -> str:
    joined = ",".join(f"{name}={as_text(item)}" for name, item in own.items()) or "main"
    label = re.sub(r"[/\x00-\x1f]", lambda match: quote(match[0], safe=""), joined)
    return label if len(label.encode()) <= _LONGEST_FILE_NAME else f"{label[:50]}-{digest(joined)}"


def _label(pattern: Any, params: Params, where: str) -> str:
    label = as_text(fill(pattern, params, where))
    if label in ("", ".", "..") or re.search(r"[/\0]", label) or len(label.encode()) > _LONGEST_FILE_NAME:
        raise wrong(where, f"text that can name a folder (no '/', at most {_LONGEST_FILE_NAME} bytes)", label)
    return label


def _inner_path(pattern: Any, params: Params, where: str) -> str:
    name = as_text(fill(pattern, params, where))
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
        raise wrong(where, "a path inside the task's folder", name)
    return str(path)
