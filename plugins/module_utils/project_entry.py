"""What the modules that work on a project share."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .apps.builds import ensure_builds
from .disk import file_digest
from .errors import RoostError
from .schedulers.base import Scheduler
from .schedulers.choice import open_scheduler
from .spec import fields
from .spec.resources import SCHEDULERS
from .store.digest_cache import DigestCache
from .store.layout import Home, Workspace
from .store.manifest import FileManifest, receive
from .store.orders import ProjectSnapshot
from .store.ownership import Verdict
from .tasks.resolve import ResolvedCampaign, resolve_campaign
from .workspace_entry import open_workspace, share_results

LOCK_SECONDS = 10  # then the action plugin tells the user, and tries again


def received(module: AnsibleModule, home: Home, *, needs_files: bool) -> tuple[ProjectSnapshot, Workspace]:
    """The project that the action plugin has sent. If files are lacking, the module ends here and asks for them."""
    return _take_in(module, _message(module), home, file_digest, needs_files=needs_files)[:2]


def as_sent(module: AnsibleModule, home: Home) -> tuple[ProjectSnapshot, Workspace]:
    """As `received`, with no file taken in and nothing checked."""
    return _unpacked(_message(module), home, file_digest)


def _message(module: AnsibleModule) -> dict[str, Any]:
    if module.params["shipment"] is None:
        raise RoostError("This module must be called as a task, so that its action plugin can ship the project.")
    return dict(json.loads(module.params["shipment"]))


def _take_in(
    module: AnsibleModule, sent: dict[str, Any], home: Home, digester: Callable[[Path], str], *, needs_files: bool
) -> tuple[ProjectSnapshot, Workspace, Verdict]:
    """Without `needs_files` the call only looks."""
    snapshot, workspace = _unpacked(sent, home, digester)
    verdict = open_workspace(module, snapshot, home, workspace, writes=needs_files)
    if sent["archive"]:
        receive(sent["archive"], workspace.store)
    if needs_files and (missing := [name for name in sent["needs"] if not (workspace.store / name).exists()]):
        module.exit_json(missing=missing)
    return snapshot, workspace, verdict


def _unpacked(sent: dict[str, Any], home: Home, digester: Callable[[Path], str]) -> tuple[ProjectSnapshot, Workspace]:
    workspace = home.project(sent["variables"]["name"])
    return ProjectSnapshot(
        sent["variables"], FileManifest(sent["listing"], store=workspace.store, digester=digester)
    ), workspace


class Arrival:
    """A project as it has been sent, with the campaigns that the option `only` picks from it, parents first."""

    def __init__(self, module: AnsibleModule, home: Home, *, dry_run: bool) -> None:
        self._home, self._dry_run, self._digests = home, dry_run, DigestCache(home.digests)
        sent = _message(module)
        self.snapshot, self.workspace, verdict = _take_in(
            module, sent, home, self._digests.digest, needs_files=not dry_run
        )
        self.campaigns = self.snapshot.project.with_parents(fields.names(module.params["only"], "roost_only"))
        self.reported: dict[str, str] = sent["reported"]
        if verdict is Verdict.OWNER and "follower" in module.params:  # a run, and not status or export
            share_results(module, self.campaigns, self.workspace, LOCK_SECONDS)

    def build(self) -> list[str]:
        """Those of the campaigns' apps that need no compiler, so that the run stage can do without the build stage."""
        used = replace(self.snapshot.project, apps={campaign.app.name: campaign.app for campaign in self.campaigns})
        return ensure_builds(used, self.snapshot.manifest, self.workspace, dry_run=self._dry_run)

    def resolved(self) -> list[ResolvedCampaign]:
        names = (campaign.name for campaign in self.campaigns)
        return [
            resolve_campaign(self.snapshot, name, self._home, self.workspace, dry_run=self._dry_run) for name in names
        ]

    def save_digests(self) -> None:
        if not self._dry_run:
            self._digests.save()


def use_scheduler(module: AnsibleModule, home: Home, workspace: Workspace) -> Scheduler:
    if module.params["personal_pool"]:
        home.use_personal_pool()
    return open_scheduler(module.params["project"].get("scheduler") or SCHEDULERS[0], workspace)
