"""A campaign, expanded into its tasks."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from ..errors import RoostError, suggestion
from .campaigns import Campaign, Input
from .fields import wrong
from .labels import default_label, explicit_label, seeds
from .rules import Rules
from .values import Params, as_text, as_typed, fill, placeholders

MOST_TASKS = 1_000_000
_READS_ANY_VARIABLE = frozenset(("eval", "evalc", "evalin", "who", "whos"))


@dataclass(frozen=True)
class Task:
    label: str
    params: Params
    seed: int
    arguments: list[Any]
    variables: dict[str, Any]  # of a script
    inputs: dict[str, Input]  # by name in the task's folder, as are templates
    templates: dict[str, str]
    outputs: list[str]
    verify: dict[str, Rules]


class Expansion:
    """One task for each row crossed with the sweep and the split, in the order written.

    `script` holds the words of the entry, if that is a script, and `words` those of the templates.
    """

    def __init__(
        self,
        campaign: Campaign,
        table: Sequence[Params] = (),
        script: Collection[str] | None = None,
        words: Collection[str] = (),
    ) -> None:
        spellings = {*campaign.placeholders, *(script or ()), *words}
        rows = _respelled(table, spellings) if campaign.table else campaign.tasks
        if script is not None and campaign.args:
            raise RoostError(
                f"{campaign.where}.args: {campaign.app.entry} is a script, which takes no arguments. "
                "Remove args: a script finds its parameters as variables."
            )
        self.points = points = dict(_points(campaign, rows))
        for label in campaign.exclude.keys() - points.keys():
            raise RoostError(f"{campaign.where}.exclude: no task has the label {label!r}. {suggestion(label, points)}")

        # A column that a script never names does not reach it, so that adding one outdates nothing.
        reads_any = _READS_ANY_VARIABLE.intersection(script or ())
        columns = set(rows[0]) if campaign.table and rows and not reads_any else set()
        unused = None if script is None else columns.difference(script, campaign.returns)
        self._campaign, self._maker = campaign, _TaskMaker(campaign, unused)

    def tasks(self) -> list[Task]:
        return self._make(self.points)

    def samples(self) -> list[Task]:
        """Enough tasks to show every mistake and name every file. They are not for running: a seed may differ.

        Unless values reach a command, a template or a file's name, only the parameters' names can make a difference.
        """
        campaign = self._campaign
        if campaign.app.is_program or campaign.templates or self._maker.varies:
            return self.tasks()
        first: dict[tuple[str | bool, ...], str] = {}
        for label, params in self.points.items():
            first.setdefault((label in campaign.exclude, *params), label)
        return self._make(first.values())

    def _make(self, labels: Collection[str]) -> list[Task]:
        campaign = self._campaign
        seed_of = seeds(f"campaign {campaign.name}" if campaign.seed is None else campaign.seed, labels)
        return [self._maker.task(label, self.points[label], seed_of[label]) for label in labels]


def _respelled(table: Sequence[Params], spellings: Collection[str]) -> Sequence[Params]:
    """Name each column as the campaign spells it, or else in lower case: a table's own capitals make no difference."""
    titles = list(table[0]) if table else []
    alike = Counter(title.lower() for title in titles)
    by_lower_case = {word.lower(): word for word in sorted(spellings)}
    names = [
        title if title in spellings or alike[title.lower()] > 1 else by_lower_case.get(title.lower(), title.lower())
        for title in titles
    ]
    return table if names == titles else [dict(zip(names, row.values())) for row in table]


def _points(campaign: Campaign, rows: Sequence[Params]) -> Iterator[tuple[str, Params]]:
    """Each task's label and parameters."""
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

    seen = set()
    for row, point in itertools.product(rows, itertools.product(*axes.values())):
        own = {**row, **dict(zip(axes, point))}
        shown = {**own, **{name: f"{own[name][0]}-{own[name][-1]}" for name in campaign.split}}
        if campaign.label is None:
            label = default_label(shown)
        else:
            label = explicit_label(campaign.label, {**campaign.params, **shown}, f"{where}.label")
        if label in seen:
            raise RoostError(
                f"{where}: two tasks have the label {label!r}. "
                "Remove the repeated one, or give `label` a placeholder that tells them apart."
            )
        seen.add(label)
        yield label, {**campaign.params, **own}


class _TaskMaker:
    """Fills a campaign's placeholders. Settings that have none are filled once, and shared by its tasks."""

    def __init__(self, campaign: Campaign, unused: Collection[str] | None) -> None:
        self._campaign = campaign
        self._unused = unused
        self._convert = as_text if campaign.app.argument_style == "text" else as_typed
        self.varies = bool(placeholders(repr([campaign.inputs, campaign.templates, campaign.outputs, campaign.verify])))
        self._files: tuple[dict[str, Input], dict[str, str], list[str], dict[str, Rules]] | None = None

    def task(self, label: str, params: Params, seed: int) -> Task:
        campaign = self._campaign
        arguments = [self._convert(argument) for argument in fill(campaign.args, params, f"{campaign.where}.args")]
        if campaign.app.is_program and any("\0" in argument for argument in arguments):
            raise wrong(f"{campaign.where}.args", "text that a command can take (no NUL)", arguments)
        variables = {}
        if self._unused is not None:
            variables = {name: self._convert(item) for name, item in params.items() if name not in self._unused}
        if self._files is None or self.varies:
            self._files = _files(campaign, params)
        return Task(label, params, seed, arguments, variables, *self._files)


def _files(campaign: Campaign, params: Params) -> tuple[dict[str, Input], dict[str, str], list[str], dict[str, Rules]]:
    where = campaign.where
    inputs = [
        (_inner_path(name, params, f"{where}.inputs"), _source(source, params, f"{where}.inputs.{name}"))
        for name, source in campaign.inputs.items()
    ]
    templates = [(_inner_path(name, params, f"{where}.templates"), file) for name, file in campaign.templates.items()]
    outputs = [_inner_path(pattern, params, f"{where}.outputs") for pattern in campaign.outputs]

    from_parents = [f"{need.campaign}{suffix}" for need in campaign.needs for suffix in ("", ".csv", ".mat")]
    given = [*from_parents, *(name for name, source in (*inputs, *templates))]
    for one, other in itertools.combinations(given, 2):
        if f"{one}/".startswith(f"{other}/") or other.startswith(f"{one}/"):
            raise RoostError(f"{where}: {one!r} and {other!r} would take one place in the task's folder. Rename one.")
    for name in set(from_parents).intersection(outputs):
        raise RoostError(f"{where}.outputs: {name!r} is where the task finds its parents. Rename the output.")

    verify = {}
    for pattern, rules in campaign.verify.items():
        name = _inner_path(pattern, params, f"{where}.verify")
        if not any(name == output or fnmatchcase(name, output) or name.startswith(f"{output}/") for output in outputs):
            raise RoostError(f"{where}.verify: {name!r} is not among the outputs. {suggestion(name, outputs)}")
        verify[name] = rules.filled(params, f"{where}.verify.{pattern}")
    return dict(inputs), dict(templates), outputs, verify


def _source(source: Input, params: Params, where: str) -> Input:
    path = as_text(fill(source.path, params, where))
    if not path or "\0" in path or (source.link and not path.startswith("/")):
        raise wrong(where, "an absolute path, which the workers see too" if source.link else "a path", path)
    return Input(path, source.link)


def _inner_path(pattern: Any, params: Params, where: str) -> str:
    name = as_text(fill(pattern, params, where))
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
        raise wrong(where, "a path inside the task's folder", name)
    return str(path)
