"""What the modules that work on a project share."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .campaign import access
from .campaign.orders import Wish
from .campaign.owner_note import NeedsFindingsError, check_owner, take_ownership, workspaces_of
from .campaign.wanted import Wanted, want
from .digest_cache import DigestCache
from .disk import file_digest
from .engines.builds import ensure_builds
from .entry import announce
from .errors import RoostError
from .home import Home, Workspace
from .ownership import Findings, Verdict, claim_from
from .permissions import own_group
from .schedulers.base import Scheduler
from .schedulers.choice import open_scheduler
from .shipping import Shipment, receive
from .spec import fields
from .spec.campaigns import Campaign
from .spec.resources import SCHEDULERS

LOCK_SECONDS = 10  # then the action plugin tells the user, and tries again


def received(module: AnsibleModule, home: Home, *, needs_files: bool) -> tuple[Wish, Workspace]:
    """The project that the action plugin has sent. If files are lacking, the module ends here and asks for them."""
    return _take_in(module, _message(module), home, file_digest, needs_files=needs_files)[:2]


def to_remove_from(module: AnsibleModule, home: Home) -> Workspace:
    """The workspace, for `cancel` or `prune`. A project that is given by its name alone is taken at its word."""
    workspace = home.project(module.params["project"]["name"])
    if module.params["project"].get("claim"):
        _admit(
            module, sent_project(module, workspace) if "shipment" in module.params else None, workspace, removes=True
        )
    return workspace


def found_by_folder(module: AnsibleModule, home: Home) -> Workspace:
    """For `cancel`, when the file that may name the project cannot be read."""
    project = module.params["project"]
    found = workspaces_of(project["origin"], project["place"], home)
    if len(found := [each for each in found if not project["name"] or each == home.project(project["name"])]) != 1:
        raise RoostError(
            f"{module.params['unreadable']}\nTo cancel without that file, name the workspace in {home.root}: "
            "-e roost_project= -e roost_project_name=NAME"
        )
    return found[0]


def sent_project(module: AnsibleModule, workspace: Workspace) -> Wish:
    return _wish(_message(module), workspace, file_digest)


def _message(module: AnsibleModule) -> dict[str, Any]:
    if module.params["shipment"] is None:
        raise RoostError("This module must be called as a task, so that its action plugin can ship the project.")
    return dict(json.loads(module.params["shipment"]))


def _take_in(
    module: AnsibleModule, sent: dict[str, Any], home: Home, digester: Callable[[Path], str], *, needs_files: bool
) -> tuple[Wish, Workspace, Verdict]:
    """Without `needs_files` the call only looks."""
    workspace = home.project(sent["variables"]["name"])
    wish = _wish(sent, workspace, digester)
    _results_group(module)  # a wrong one stops the first stage
    was_exposed = access.is_exposed(workspace)
    if needs_files:
        if was_exposed:
            _admit(module, wish, workspace)  # another project's is left as it is
        access.close_workspace(workspace)
        access.close_notes(home)
    verdict = _admit(module, wish, workspace, writes=needs_files)
    if was_exposed and (needs_files or module.check_mode):
        announce(f"{'Made' if needs_files else 'Would make'} {workspace.root} private to its owner")
    if sent["archive"]:
        receive(sent["archive"], workspace.store)
    if needs_files and (missing := [name for name in sent["needs"] if not (workspace.store / name).exists()]):
        module.exit_json(missing=missing)
    return wish, workspace, verdict


def _wish(sent: dict[str, Any], workspace: Workspace, digester: Callable[[Path], str]) -> Wish:
    return Wish(sent["variables"], Shipment(sent["listing"], store=workspace.store, digester=digester))


def _admit(
    module: AnsibleModule, wish: Wish | None, workspace: Workspace, *, writes: bool = False, removes: bool = False
) -> Verdict:
    """If it takes the controller's findings to tell whose the workspace is, the module ends here and asks for them."""
    sent = json.loads(module.params["project"]["claim"])
    claim, findings = claim_from(sent["claim"]), sent["findings"] and Findings(**sent["findings"])
    try:
        if writes and wish:
            return take_ownership(claim, findings, wish, workspace)
        return check_owner(claim, findings, wish, workspace, removes=removes)
    except NeedsFindingsError as need:
        module.exit_json(look_for=need.question)


def _results_group(module: AnsibleModule) -> int | None:
    name = module.params["project"].get("results_group")
    return own_group(name, "roost_results_group") if name else None


def _share_results(module: AnsibleModule, campaigns: Iterable[Campaign], workspace: Workspace) -> None:
    group = _results_group(module)
    if action := access.share_results(group, workspace, LOCK_SECONDS, dry_run=module.check_mode):
        announce(f"Would {action[0].lower()}{action[1:]}" if module.check_mode else action, changed=True)
    if group is not None and not module.check_mode:
        elsewhere = [Path(each.results_dir, "label").expanduser() for each in campaigns if each.results_dir]
        for obstacle in access.obstacles(group, [workspace.root, *elsewhere]):
            announce(obstacle)


class Arrival:
    """A project as it has been sent, with the campaigns that the option `only` picks from it, parents first."""

    def __init__(self, module: AnsibleModule, home: Home, *, dry_run: bool) -> None:
        self._home, self._dry_run, self._digests = home, dry_run, DigestCache(home.digests)
        sent = _message(module)
        self.wish, self.workspace, verdict = _take_in(module, sent, home, self._digests.digest, needs_files=not dry_run)
        self.campaigns = self.wish.project.with_parents(fields.names(module.params["only"], "roost_only"))
        self.reported: dict[str, str] = sent["reported"]
        if verdict is Verdict.OWNER and "follower" in module.params:  # a run, and not status or export
            _share_results(module, self.campaigns, self.workspace)

    def build(self) -> list[str]:
        """Those of the campaigns' apps that need no compiler, so that the run stage can do without the build stage."""
        used = replace(self.wish.project, apps={campaign.app.name: campaign.app for campaign in self.campaigns})
        return ensure_builds(used, self.wish.shipment, self.workspace, dry_run=self._dry_run)

    def wanted(self) -> list[Wanted]:
        names = (campaign.name for campaign in self.campaigns)
        wanted = [want(self.wish, name, self._home, self.workspace, dry_run=self._dry_run) for name in names]
        if not self._dry_run:
            self._digests.save()
        return wanted


def use_scheduler(module: AnsibleModule, home: Home, workspace: Workspace) -> Scheduler:
    if module.params["personal_pool"]:
        home.use_personal_pool()
    return open_scheduler(module.params["project"].get("scheduler") or SCHEDULERS[0], workspace)
