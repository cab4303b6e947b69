"""Taking in the project that the controller has sent."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..apps.builds import ensure_builds
from ..disk import file_digest
from ..schedulers.base import Scheduler
from ..schedulers.choice import open_scheduler
from ..spec import fields
from ..spec.resources import SCHEDULERS
from ..store.digest_cache import DigestCache
from ..store.layout import Home, Workspace
from ..store.manifest import FileManifest, receive
from ..store.orders import ProjectSnapshot
from ..store.ownership import Verdict
from ..tasks.code_inputs import check_code_inputs
from ..tasks.resolve import ResolvedCampaign, resolve_campaign
from .call import AskControllerError, Call
from .workspace import open_workspace, share_results

LOCK_SECONDS = 10  # then the action plugin tells the user, and tries again


def received(call: Call, *, needs_files: bool) -> tuple[ProjectSnapshot, Workspace]:
    """The project that the action plugin has sent. If files are lacking, ask for them."""
    return _take_in(call, json.loads(call.options["shipment"]), file_digest, needs_files=needs_files)[:2]


def as_sent(call: Call) -> tuple[ProjectSnapshot, Workspace]:
    """As `received`, with no file taken in and nothing checked."""
    return _unpacked(json.loads(call.options["shipment"]), call.home, file_digest)


def _take_in(
    call: Call, sent: dict[str, Any], digester: Callable[[Path], str], *, needs_files: bool
) -> tuple[ProjectSnapshot, Workspace, Verdict]:
    """Without `needs_files` the call only looks."""
    snapshot, workspace = _unpacked(sent, call.home, digester)
    verdict = open_workspace(call, snapshot, workspace, writes=needs_files)
    if sent["archive"]:
        receive(sent["archive"], workspace.store)
    if needs_files and (missing := [name for name in sent["needs"] if not (workspace.store / name).exists()]):
        raise AskControllerError({"missing": missing})
    return snapshot, workspace, verdict


def _unpacked(sent: dict[str, Any], home: Home, digester: Callable[[Path], str]) -> tuple[ProjectSnapshot, Workspace]:
    workspace = home.project(sent["variables"]["name"])
    return ProjectSnapshot(
        sent["variables"], FileManifest(sent["listing"], store=workspace.store, digester=digester)
    ), workspace


class Arrival:
    """A project as it has been sent, with the campaigns that the option `only` picks from it, parents first."""

    def __init__(self, call: Call, *, dry_run: bool) -> None:
        self._home, self._dry_run, self._digests = call.home, dry_run, DigestCache(call.home.digests)
        sent = json.loads(call.options["shipment"])
        self.snapshot, self.workspace, verdict = _take_in(call, sent, self._digests.digest, needs_files=not dry_run)
        self.campaigns = self.snapshot.project.with_parents(fields.names(call.options["only"], "roost_only"))
        self.reported: dict[str, str] = sent["reported"]
        if verdict is Verdict.OWNER and "follower" in call.options:  # a run, and not status or export
            share_results(call, self.campaigns, self.workspace, LOCK_SECONDS)

    def build(self) -> list[str]:
        """Those of the campaigns' apps that need no compiler, so that the run stage can do without the build stage."""
        used = replace(self.snapshot.project, apps={campaign.app.name: campaign.app for campaign in self.campaigns})
        return ensure_builds(used, self.snapshot.manifest, self.workspace, dry_run=self._dry_run)

    def resolved(self) -> list[ResolvedCampaign]:
        names = (campaign.name for campaign in self.campaigns)
        resolved = [
            resolve_campaign(self.snapshot, name, self._home, self.workspace, dry_run=self._dry_run) for name in names
        ]
        for each in resolved:
            check_code_inputs(each)
        if not self._dry_run:
            self._digests.save()
        return resolved


def use_scheduler(call: Call, workspace: Workspace) -> Scheduler:
    call.choose_pool()
    return open_scheduler(call.options["project"].get("scheduler") or SCHEDULERS[0], workspace)
