"""What is wanted: each task, with the key that says whether a result is up to date."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..disk import digest
from ..engines.builds import Build, describe_build
from ..engines.launch import Launch, describe_launch
from ..errors import RoostError
from ..home import Home, Workspace
from ..shipping import File, Shipment
from ..spec.campaigns import Campaign
from ..spec.tasks import Task
from ..spec.values import Params
from .materials import NOTHING, Given, expand, given_to
from .orders import Wish
from .verdicts import failed_workers


@dataclass(frozen=True)
class Goal:
    task: Task
    key: dict[str, str]  # in parts, so that a change can be named; the parents' part is added once they are verified
    rules: str
    given: Given = NOTHING

    def rules_apply_to(self, key: Mapping[str, str]) -> bool:
        """Rules that were filled for other arguments say nothing of a result that `recompute: never` has kept."""
        return all(key.get(part) == self.key.get(part) for part in ("arguments", "outputs"))


@dataclass(frozen=True)
class Wanted:
    """A campaign, with all that is needed to run and check it on this host."""

    campaign: Campaign
    goals: dict[str, Goal]
    wish: Wish
    build: Build
    launch: Launch
    judges: dict[str, File]  # references and checks, by name
    results: Path
    runtime_key: str = ""
    unqualified: Mapping[str, str] = field(default_factory=dict)  # the workers that failed `qualify`, and why

    @property
    def points(self) -> dict[str, Params]:
        return {label: goal.task.params for label, goal in self.goals.items()}

    @cached_property
    def resources(self) -> str:
        return digest(asdict(self.campaign.resources))

    @cached_property
    def retry(self) -> str:
        return digest(asdict(self.campaign.retry))

    @cached_property
    def identity(self) -> str:
        """Two runs with one identity want the same, and can share the work."""
        settings = self.wish.variables["campaigns"][self.campaign.name]
        tasks = [[label, goal.key, goal.rules, goal.task.params] for label, goal in self.goals.items()]
        tools = [
            self.build.archive.name,
            vars(self.launch),
            self.wish.project.license_wait,
            self.wish.shipment.listing["own"],
        ]
        return digest([repr(settings), self.resources, self.wish.project.pool_grows, tasks, tools])


def want_without_tasks(wish: Wish, name: str, home: Home, workspace: Workspace, *, dry_run: bool = False) -> Wanted:
    campaign, shipment = wish.project.campaigns[name], wish.shipment
    app = campaign.app
    build = describe_build(app, shipment, workspace, campaign.resources.cpus)
    launch = describe_launch(app, build, shipment, home, campaign.resources.cpus, dry_run=dry_run)
    if not dry_run and not build.archive.exists():
        raise RoostError(f"The app {app.name!r} is not built from its current sources. Run the build stage.")
    results = Path(os.path.expanduser(campaign.results_dir)) if campaign.results_dir else workspace.results(name)
    chosen = next((each.key for each in (app.runtime, *app.candidates) if each and each.name == launch.runtime), "")
    return Wanted(campaign, {}, wish, build, launch, {}, results, chosen, failed_workers(home, chosen))


def want(wish: Wish, name: str, home: Home, workspace: Workspace, *, dry_run: bool = False) -> Wanted:
    wanted = want_without_tasks(wish, name, home, workspace, dry_run=dry_run)
    campaign, shipment, build, launch = wanted.campaign, wish.shipment, wanted.build, wanted.launch
    app = campaign.app
    program = [app.entry, app.init, build.contents.command, app.path]
    shared = {
        "app": digest([app.version or build.hash, program]),
        "runtime": f"{launch.engine} {launch.release}",
        "environment": digest([app.env, app.library_path, *app.modules, *app.launcher]),
    }
    can_render = not dry_run or importlib.util.find_spec("jinja2") is not None  # a bare host has no result to compare
    judges: dict[str, File] = {}
    goals = {}
    last = None
    for task in expand(campaign, shipment).tasks():
        if task.label in campaign.exclude:  # its files need not exist
            goals[task.label] = Goal(task, {}, "")
            continue
        if last is None or task.verify is not last.verify:
            judges |= judges_of(task, campaign, shipment)
            outputs = digest([sorted(task.outputs), campaign.returns])
            rules, reads_params = _rules_digest(task, campaign, judges)
        last = task
        given = given_to(task, campaign, shipment, render=can_render)
        key = {
            **shared,
            "arguments": digest([task.arguments, task.variables]),
            "inputs": digest(given.digests) if given.digests else "",
            "outputs": outputs,
            "seed": str(task.seed),
        }
        goals[task.label] = Goal(task, key, digest([rules, task.params]) if reads_params else rules, given)
    return replace(wanted, goals=goals, judges=judges)


def judges_of(task: Task, campaign: Campaign, shipment: Shipment) -> dict[str, File]:
    names = (name for rules in task.verify.values() for name in rules.files if shipment.has(name))
    return {name: shipment.file(name, f"{campaign.where}.verify") for name in names}


def _rules_digest(task: Task, campaign: Campaign, judges: Mapping[str, File]) -> tuple[str, bool]:
    """Covers all that a verdict depends on but the outputs and the parameters. Also say whether those count."""
    described: list[Any] = [campaign.fail_on_output]
    for name, rules in task.verify.items():
        described.append([name, vars(rules), [judges[file].sha256 for file in rules.files]])
    return digest(described), any(file.endswith(".py") for rules in task.verify.values() for file in rules.files)
