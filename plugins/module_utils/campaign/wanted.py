"""What is wanted: each task, with the key that says whether a result is up to date."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

from ..disk import digest
from ..engines import octave
from ..engines.builds import Build, describe_build
from ..errors import RoostError
from ..home import Home, Workspace
from ..shipping import File, Shipment
from ..spec.project import Campaign
from ..spec.tasks import Task, expand


@dataclass(frozen=True)
class Goal:
    task: Task
    key: dict[str, str]  # in parts, so that a change can be named
    resources: str
    rules: str


@dataclass(frozen=True)
class Wanted:
    """A campaign, with all that is needed to run and check it on this host."""

    campaign: Campaign
    goals: dict[str, Goal]
    build: Build
    engine: octave.Octave
    wrapper: Path
    references: dict[str, File]


def want(campaign: Campaign, shipment: Shipment, home: Home, workspace: Workspace, *, dry_run: bool) -> Wanted:
    app = campaign.app
    build = describe_build(app, shipment, workspace)
    engine = octave.find(app.runtime, home)
    if not dry_run:  # in which the earlier stages have only said what they would make
        if engine is None:
            raise RoostError(f"The runtime {app.runtime.name!r} is not installed. Run the provision stage.")
        if not build.archive.exists():
            raise RoostError(f"The app {app.name!r} is not built from its current sources. Run the build stage.")
    engine = engine or octave.Octave(home.octave / "bin/octave", version="")

    references = {name: shipment.file(name) for name in campaign.references}
    shared = {"app": digest([build.contents, app.entry]), "runtime": f"{app.runtime.engine} {engine.release}"}
    resources = digest(asdict(campaign.resources))
    goals = {}
    for task in expand(campaign):
        key = {**shared, "arguments": digest(task.arguments), "outputs": digest(sorted(task.outputs))}
        goals[task.label] = Goal(task, key, resources, _rules_digest(task, references))
    return Wanted(campaign, goals, build, engine, shipment.kit_file("job.sh").path, references)


def _rules_digest(task: Task, references: dict[str, File]) -> str:
    """Covers all that a verdict depends on, but for the files that it judges."""
    return digest(
        {
            name: [vars(rules), [references[rules.reference].sha256, task.params] if rules.reference else None]
            for name, rules in task.verify.items()
        }
    )
