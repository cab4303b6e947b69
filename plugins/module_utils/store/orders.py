"""What a run asked for, stored on the submit host so that the follower can carry on without the controller."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..disk import write_file
from ..errors import RoostError, listing
from ..model.tasks import RunRequest
from ..spec.project import Project, parse_project
from .layout import Workspace
from .ledger import store, stored
from .manifest import FileManifest


@dataclass(frozen=True)
class ProjectSnapshot:
    """A whole project as one run saw it."""

    variables: dict[str, Any]
    manifest: FileManifest

    @cached_property
    def project(self) -> Project:
        return parse_project(self.variables)

    def store(self, workspace: Workspace) -> str:
        """Store it for its owner alone, since an app's environment may hold secrets. Return its name."""
        text = json.dumps({"variables": self.variables, "listing": self.manifest.listing})
        name = hashlib.sha256(text.encode()).hexdigest()
        if not (workspace.store / name).exists():
            write_file(workspace.store / name, text, mode=0o600)
        return name

    @classmethod
    def load(cls, name: str, workspace: Workspace) -> ProjectSnapshot:
        contents = json.loads((workspace.store / name).read_bytes())
        return cls(contents["variables"], FileManifest(contents["listing"], store=workspace.store))


def read_request(workspace: Workspace, campaign: str) -> RunRequest:
    path = workspace.ledger(campaign) / "order.json"
    if not path.exists():
        return RunRequest()
    with stored(path) as contents:
        labels = {name: frozenset(value) for name, value in contents.items() if isinstance(value, list)}
        return RunRequest(snapshot=contents.pop("wish"), **{**contents, **labels})


def write_request(workspace: Workspace, campaign: str, request: RunRequest) -> None:
    contents = {name: sorted(value) if isinstance(value, frozenset) else value for name, value in vars(request).items()}
    store(workspace.ledger(campaign) / "order.json", {"wish": contents.pop("snapshot"), **contents})


def refuse_to_leave_behind(campaigns: Collection[str], workspace: Workspace) -> None:
    """These are under way, and not in this run. Its follower cannot carry on what format 1 has stored."""
    snapshots = {name: read_request(workspace, name).snapshot for name in campaigns}
    listings = {name: ProjectSnapshot.load(name, workspace).manifest.listing for name in set(snapshots.values())}
    if names := sorted(name for name, snapshot in snapshots.items() if "tracked" not in listings[snapshot]):
        raise RoostError(
            f"roost_only: expected every campaign that an earlier Roost has left under way, found {listing(names)} "
            "left out. Include it in this one run, wait for its end, or cancel it. Nothing was changed."
        )


def open_campaigns(workspace: Workspace) -> list[str]:
    return [campaign for campaign in workspace.campaigns() if read_request(workspace, campaign).open]
