"""What a run asked for, stored on the submit host so that the follower can carry on without the controller."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from ..disk import write_text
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
            write_text(workspace.store / name, text, mode=0o600)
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
        return RunRequest(snapshot=contents.pop("wish"), **contents)


def write_request(workspace: Workspace, campaign: str, request: RunRequest) -> None:
    contents = asdict(request)
    store(workspace.ledger(campaign) / "order.json", {"wish": contents.pop("snapshot"), **contents})


def refuse_to_leave_behind(campaigns: Collection[str], workspace: Workspace) -> None:
    """These are under way, and not in this run. Its follower cannot carry on what format 1 has stored."""
    snapshots = {name: read_request(workspace, name).snapshot for name in campaigns}
    earlier = {
        snapshot
        for snapshot in set(snapshots.values())
        if "tracked" not in ProjectSnapshot.load(snapshot, workspace).manifest.listing
    }
    if names := sorted(name for name, snapshot in snapshots.items() if snapshot in earlier):
        raise RoostError(
            f"roost_only: expected every campaign that an earlier Roost has left under way, found {listing(names)} "
            "left out. Include it in this one run, wait for its end, or cancel it. Nothing was changed."
        )


def await_closing(workspace: Workspace, campaigns: Collection[str], seconds: float) -> None:
    """Sleep for this long, or until the follower has closed these campaigns' requests."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and any(read_request(workspace, name).open for name in campaigns):
        time.sleep(0.1)


def open_campaigns(workspace: Workspace) -> list[str]:
    return [campaign for campaign in workspace.campaigns() if read_request(workspace, campaign).open]
