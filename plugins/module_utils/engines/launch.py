"""How a job starts an app."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ..errors import RoostError
from ..home import Home
from ..shipping import Shipment
from ..spec.apps import App
from . import octave
from .builds import Build


@dataclass(frozen=True)
class Launch:
    engine: str
    release: str  # on which results may depend
    update: str  # which is only recorded
    command: list[str]
    dispatched: bool  # the command runs a whole pack through the dispatcher, not one task
    environment: dict[str, str] = field(default_factory=dict)


def describe_launch(app: App, build: Build, shipment: Shipment, home: Home, *, dry_run: bool) -> Launch:
    """The runtime is inspected once a run."""
    launch = Launch(
        **shipment.remembered("launches", app.name, lambda: asdict(_inspect(app, build, shipment, home, dry_run)))
    )
    environment = {**launch.environment, **app.env}
    if app.library_path:
        known = filter(None, [*app.library_path, environment.get("LD_LIBRARY_PATH")])
        environment["LD_LIBRARY_PATH"] = ":".join(known)
    if toolboxes := [folder for folder in app.path if os.path.isabs(folder)]:
        environment["ROOST_PATH"] = ":".join(toolboxes)
    return replace(launch, environment=environment)


def _inspect(app: App, build: Build, shipment: Shipment, home: Home, dry_run: bool) -> Launch:
    if app.runtime is None:
        command = build.contents.command
        # A program that only the workers have cannot be read. Its `version` has to tell when it changes.
        readable = os.path.isabs(command[0]) and os.path.isfile(command[0]) and app.version is None
        release = shipment.file(command[0], f"{app.where}.command").sha256[:16] if readable else ""
        return Launch("command", release, "", command, dispatched=False)

    found = octave.find(app.runtime, home)
    if found is None and not dry_run:  # in which the earlier stages have only said what they would make
        raise RoostError(f"The runtime {app.runtime.name!r} is not installed. Run the provision stage.")
    found = found or octave.Octave(Path("octave"), version="")
    return Launch(app.runtime.engine, found.release, found.version, found.command, True, found.environment)
