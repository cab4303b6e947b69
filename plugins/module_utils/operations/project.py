"""Taking in the project that the controller has sent."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..apps.builds import ensure_builds
from ..disk import file_digest
from ..schedulers.base import Scheduler
from ..schedulers.choice import open_scheduler
from ..spec import fields
from ..spec.resources import SCHEDULERS
from ..store.digest_cache import DigestCache
from ..store.layout import Workspace
from ..store.manifest import FileManifest, receive
from ..store.orders import ProjectSnapshot
from ..store.ownership import Verdict
from ..tasks.resolve import ResolvedCampaign, resolve_campaign
from .call import AskControllerError, Call, Result
from .workspace import open_workspace, share_results

LOCK_SECONDS = 10  # then the action plugin tells the user, and tries again


def as_sent(call: Call, digester: Callable[[Path], str] = file_digest) -> tuple[ProjectSnapshot, Workspace, Result]:
    """The project that the action plugin has sent, with nothing checked, and the whole message."""
    sent = json.loads(call.options["shipment"])
    workspace = call.home.project(sent["variables"]["name"])
    manifest = FileManifest(sent["listing"], store=workspace.store, digester=digester)
    return ProjectSnapshot(sent["variables"], manifest), workspace, sent


class Arrival:
    """A project that has been sent, in its own workspace. Files that it lacks are asked for."""

    def __init__(self, call: Call, *, dry_run: bool) -> None:
        self._home, self._dry_run, self._digests = call.home, dry_run, DigestCache(call.home.digests)
        self.snapshot, self.workspace, sent = as_sent(call, self._digests.digest)
        verdict, store = open_workspace(call, self.snapshot, self.workspace, writes=not dry_run), self.workspace.store
        if sent["archive"]:
            receive(sent["archive"], store)
        if not dry_run and (missing := [name for name in sent["needs"] if not (store / name).exists()]):
            raise AskControllerError({"missing": missing})
        # Those that the option `only` picks, parents first.
        self.campaigns = self.snapshot.project.with_parents(fields.names(call.options.get("only"), "roost_only"))
        self.reported: dict[str, str] = sent["reported"]
        if verdict is Verdict.OWNER and "follower" in call.options:  # a run, and not another stage
            share_results(call, self.campaigns, self.workspace, LOCK_SECONDS)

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


def use_scheduler(call: Call, workspace: Workspace) -> Scheduler:
    call.choose_pool()
    return open_scheduler(call.options["project"].get("scheduler") or SCHEDULERS[0], workspace)
