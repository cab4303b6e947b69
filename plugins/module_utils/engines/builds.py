"""Building an app: its sources and the dispatcher, in one archive that a job can carry."""

from __future__ import annotations

import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..disk import digest, replacing
from ..home import Workspace
from ..shipping import File, Shipment
from ..spec.project import App, check_entry

_ADDED = ("roost_dispatch.m", "keyboard.m")


@dataclass(frozen=True)
class Build:
    contents: str  # digest of the user's files alone, so that a new dispatcher outdates no result
    files: dict[str, File]
    archive: Path


def describe_build(app: App, shipment: Shipment, workspace: Workspace) -> Build:
    """What the app's current sources build into, whether or not that exists yet."""
    sources = shipment.source(app.source)
    check_entry(app, sources)
    contents = digest({name: file.sha256 for name, file in sources.items()})
    added = {name: shipment.kit_file(name) for name in _ADDED}
    archive = workspace.build(digest([contents, *(file.sha256 for file in added.values())]))
    return Build(contents, {**sources, **added}, archive)


def ensure_builds(apps: Iterable[App], shipment: Shipment, workspace: Workspace, *, dry_run: bool) -> list[str]:
    """Build what is not built yet. Return what was done."""
    actions = []
    for app in apps:
        build = describe_build(app, shipment, workspace)
        if not build.archive.exists():
            if not dry_run:
                _pack(build)
            actions.append(f"Build the app {app.name} from {app.source}")
    return actions


def _pack(build: Build) -> None:
    with replacing(build.archive) as stream, tarfile.open(fileobj=stream, mode="w") as archive:
        for name, file in build.files.items():
            member = tarfile.TarInfo(name)
            member.size = file.path.stat().st_size
            member.mode = 0o755  # a helper script among the sources must stay runnable
            with file.path.open("rb") as contents:
                archive.addfile(member, contents)
