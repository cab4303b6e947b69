"""What is wanted: each task, with the key that says whether a result is up to date."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ..apps import toolboxes
from ..apps.builds import Build, describe_build
from ..apps.launch import Launch, describe_launch
from ..disk import digest
from ..errors import RoostError
from ..model.keys import HELPERS, hashed_form
from ..model.mat_header import has_header
from ..spec.apps import App
from ..spec.campaigns import Campaign
from ..spec.tasks import Task
from ..spec.values import Params
from ..store.layout import Home, Workspace
from ..store.manifest import File, FileManifest, dangling_text
from ..store.orders import ProjectSnapshot
from ..store.qualification import failed_workers
from ..store.seeds import seed_of
from ..tracking.scan import LINKED, SCRIPT, Tracked, is_below
from .column_types import hold_columns
from .inputs import NOTHING, TaskInputs, expand, inputs_of
from .named_paths import Scope, must_be_on_workers
from .parameters import were_lost

_COMPILED = "./compiled"  # before a toolbox's path, as a part of the key


@dataclass(frozen=True)
class TaskSpec:
    task: Task
    key: dict[str, str]  # in parts, so that a change can be named; the parents' part is added once they are verified
    rules: str
    given: TaskInputs = NOTHING
    paths: tuple[Tracked, ...] = ()  # that it names itself

    def rules_apply_to(self, key: Mapping[str, str]) -> bool:
        """Rules that were filled for other arguments say nothing of a result that `recompute: never` has kept."""
        return all(key.get(part) == self.key.get(part) for part in ("arguments", "outputs"))


@dataclass(frozen=True)
class ResolvedCampaign:
    """A campaign, with all that is needed to run and check it on this host."""

    campaign: Campaign
    specs: dict[str, TaskSpec]
    snapshot: ProjectSnapshot
    build: Build
    launch: Launch
    rule_files: dict[str, File]  # references and checks, by name
    results: Path
    runtime_key: str = ""
    unqualified: Mapping[str, str] = field(default_factory=dict)  # the workers that failed `qualify`, and why
    app_paths: Sequence[Tracked] = ()
    changed_files: Mapping[str, list[str]] = field(default_factory=dict)  # the latest, by part of the key

    @property
    def tracked(self) -> dict[str, Tracked]:
        paths = {*self.app_paths, *(each for spec in self.specs.values() for each in spec.paths)}
        return {each.name: each for each in sorted(paths, key=lambda each: (each not in self.app_paths, each))}

    @property
    def on_workers(self) -> list[Tracked]:
        needed = must_be_on_workers(self.campaign.app, self.build.contents.command)
        return [each for each in self.app_paths if each.path in needed and each.kind != SCRIPT]

    @property
    def points(self) -> dict[str, Params]:
        return {label: spec.task.params for label, spec in self.specs.items()}

    @cached_property
    def resources(self) -> str:
        return digest(hashed_form(self.campaign.resources))

    @cached_property
    def retry(self) -> str:
        return digest(hashed_form(self.campaign.retry))

    @cached_property
    def identity(self) -> str:
        """Two runs with one identity want the same, and can share the work."""
        settings = self.snapshot.variables["campaigns"][self.campaign.name]
        tasks = [[label, spec.key, spec.rules, spec.task.params] for label, spec in self.specs.items()]
        tools = [
            self.build.archive.name,
            vars(self.launch),
            self.snapshot.project.license_wait,
            self.snapshot.manifest.listing["own"],
        ]
        return digest([repr(settings), self.resources, self.snapshot.project.pool_grows, tasks, tools])


def resolve_without_tasks(
    snapshot: ProjectSnapshot, name: str, home: Home, workspace: Workspace, *, dry_run: bool = False
) -> ResolvedCampaign:
    campaign, manifest = snapshot.project.campaigns[name], snapshot.manifest
    app = campaign.app
    build = describe_build(app, manifest, workspace, campaign.resources.cpus)
    launch = describe_launch(app, build, manifest, home, campaign.resources.cpus, dry_run=dry_run)
    if not dry_run and not build.archive.exists():
        raise RoostError(f"The app {app.name!r} is not built from its current sources. Run the build stage.")
    if app.build and not app.is_compiled:
        settings = [app.build, app.path, app.env, app.library_path, app.modules, app.version]
        build = build.on([launch.engine, launch.update, settings, toolboxes.code_stamps(app, manifest)])
    chosen = next((each.key for each in (app.runtime, *app.candidates) if each and each.name == launch.runtime), "")
    paths = _scope(campaign, snapshot, home, workspace).of_app(app, build.contents.command, manifest)
    results = _results(campaign, workspace)
    return ResolvedCampaign(
        campaign, {}, snapshot, build, launch, {}, results, chosen, failed_workers(home, chosen), paths
    )


def resolve_campaign(
    snapshot: ProjectSnapshot, name: str, home: Home, workspace: Workspace, *, dry_run: bool = False
) -> ResolvedCampaign:
    resolved = resolve_without_tasks(snapshot, name, home, workspace, dry_run=dry_run)
    campaign, manifest, build, launch = resolved.campaign, snapshot.manifest, resolved.build, resolved.launch
    app, entry = campaign.app, build.contents.analysis.entry
    scope = _scope(campaign, snapshot, home, workspace)
    carried = {
        folder: toolboxes.described(folder, manifest, workspace)
        for folder in filter(scope.counts, toolboxes.compiled_in(app))
    }
    shared = {
        **_app_parts(app, build),
        "runtime": f"{launch.engine} {launch.release}",
        "environment": digest([app.env, app.library_path, *app.modules, *app.launcher]),
        **{f"{_COMPILED}{folder}": each["fingerprint"] for folder, each in carried.items() if each["fingerprint"]},
        **(_helper_parts(build) if app.command and app.version is None else {}),
    }
    can_render = not dry_run or importlib.util.find_spec("jinja2") is not None  # a bare host has no result to compare
    rule_files: dict[str, File] = {}
    specs = {}
    last = None
    hold_columns(snapshot, name, workspace)
    for task in expand(replace(campaign, seed=seed_of(campaign, workspace)), manifest).tasks():
        if task.label in campaign.exclude:  # its files need not exist
            specs[task.label] = TaskSpec(task, {}, "")
            continue
        if last is None or task.verify is not last.verify:
            rule_files |= rule_files_of(task, campaign, manifest)
            outputs = digest([sorted(task.outputs), campaign.returns])
            rules, reads_params = _rules_digest(task, campaign, rule_files)
        last = task
        given = inputs_of(task, campaign, manifest, render=can_render)
        if build.contents.lacking:
            given = TaskInputs(lacking=build.contents.lacking)
        key = {
            **shared,
            "arguments": digest([task.arguments, task.variables]),
            "inputs": digest(given.digests) if given.digests else "",
            "outputs": outputs,
            "seed": str(task.seed),
            **({"the script's parameters": "kept"} if were_lost(campaign, entry, task.variables) else {}),
        }
        paths = scope.of_task(task, given, campaign.where)
        specs[task.label] = TaskSpec(task, key, digest([rules, task.params]) if reads_params else rules, given, paths)
    changed = {f"{_COMPILED}{folder}": each["changed"] for folder, each in carried.items()}
    return with_fingerprints(replace(resolved, specs=specs, rule_files=rule_files, changed_files=changed))


def with_fingerprints(resolved: ResolvedCampaign) -> ResolvedCampaign:
    """Add to the keys what the run's first call has seen of the paths that the campaign names."""
    if not (seen := resolved.snapshot.manifest.listing.get("tracked")):
        return resolved

    project, name = resolved.snapshot.project, resolved.campaign.name
    related = {each.name for each in project.with_parents([name])}
    related |= {other for other in project.campaigns if resolved.campaign in project.with_parents([other])}
    changed = dict(resolved.changed_files)

    @cache
    def parts(tracked: Tracked) -> dict[str, str]:
        """What an unrelated campaign writes again is input to one that only reads there."""
        facts = seen[tracked.name]
        changed[tracked.part] = facts["changed"]
        others = {other: count for other, count in facts["rewrites"].items() if other not in related}
        rewritten = {f"{tracked.part}\nrewritten": digest(others)} if others and name not in facts["rewrites"] else {}
        return {tracked.part: facts["fingerprint"], **rewritten}

    def complete(spec: TaskSpec) -> TaskSpec:
        if not spec.key or not (resolved.app_paths or spec.paths):
            return spec
        key, given = dict(spec.key), spec.given
        for each in (each for each in (*resolved.app_paths, *spec.paths) if each.name in seen):
            key |= parts(each)
            if each.kind == LINKED and (link := seen[each.name]["dangling"]):
                given = TaskInputs(lacking=f"{resolved.campaign.where}.inputs: {dangling_text(link)}")
        return replace(spec, key=key, given=given)

    return replace(
        resolved, specs={label: complete(spec) for label, spec in resolved.specs.items()}, changed_files=changed
    )


def rule_files_of(task: Task, campaign: Campaign, manifest: FileManifest) -> dict[str, File]:
    names = (name for rules in task.verify.values() for name in rules.files if manifest.has(name))
    rule_files = {name: manifest.file(name, f"{campaign.where}.verify") for name in names}
    for name, file in rule_files.items():
        if not name.endswith((".py", ".mat")) and file.path.exists() and not has_header(file.path):
            raise RoostError(
                f"{campaign.where}.verify: expected a MAT-file or a .py file as the reference, found neither in {name}."
            )
    return rule_files


def _results(campaign: Campaign, workspace: Workspace) -> Path:
    return Path(os.path.expanduser(campaign.results_dir)) if campaign.results_dir else workspace.results(campaign.name)


def _scope(campaign: Campaign, snapshot: ProjectSnapshot, home: Home, workspace: Workspace) -> Scope:
    results = {name: str(_results(each, workspace)) for name, each in snapshot.project.campaigns.items()}
    own = [results[each.name] for each in snapshot.project.with_parents([campaign.name])]
    elsewhere = (folder for folder in results.values() if not is_below(folder, str(home.root)))
    return Scope(campaign.untracked, own, [str(home.root), *elsewhere])


def _app_parts(app: App, build: Build) -> dict[str, str]:
    """A part that format 1 did not have is there only where that ran other code than the user's own machine does."""
    contents, analysis = build.contents, build.contents.analysis
    path = [each.folder if each.subfolders else each for each in app.path]
    more = {name: value for name in ("workdir", "build") if (value := getattr(app, name))}
    parts = {
        "app": digest([app.version or contents.hash, [app.entry, app.init, contents.command, path, *more.items()]]),
        "the search path": digest(analysis.reordered) if analysis.reordered else "",
        "startup.m": "run" if analysis.startup_has_effect and not app.is_compiled else "",
    }
    return {name: value for name, value in parts.items() if value}


def _helper_parts(build: Build) -> dict[str, str]:
    helpers = build.contents.helpers
    return {HELPERS: digest(sorted(helpers)), **{f"./{name}": file.sha256[:16] for name, file in helpers.items()}}


def _rules_digest(task: Task, campaign: Campaign, rule_files: Mapping[str, File]) -> tuple[str, bool]:
    """Covers all that a verdict depends on but the outputs and the parameters. Also say whether those count."""
    described: list[Any] = [campaign.fail_on_output]
    for name, rules in task.verify.items():
        described.append([name, hashed_form(rules), [rule_files[file].sha256 for file in rules.files]])
    return digest(described), any(file.endswith(".py") for rules in task.verify.values() for file in rules.files)
