"""What an operation sees to before it works in a workspace: whose it is, and who may read it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from ..errors import RoostError
from ..spec.campaigns import Campaign
from ..store import access
from ..store.layout import Workspace
from ..store.orders import ProjectSnapshot
from ..store.ownership import Findings, Verdict, claim_from
from ..store.permissions import own_group
from .call import AskControllerError, Call
from .owner import NeedsFindingsError, check_owner, take_ownership, workspaces_of


def open_workspace(call: Call, snapshot: ProjectSnapshot, workspace: Workspace, *, writes: bool) -> Verdict:
    """Check that it is this project's. A call that `writes` also has it private, and noted as this project's."""
    _results_group(call)  # a wrong one stops the first stage
    was_exposed = access.is_exposed(workspace)
    if writes:
        if was_exposed:
            _admit(call, snapshot, workspace)  # another project's is left as it is
        access.close_workspace(workspace)
        access.close_notes(call.home)
    verdict = _admit(call, snapshot, workspace, writes=writes)
    if was_exposed and (writes or call.dry_run):
        _say_private(call, str(workspace.root))
    return verdict


def check_may_remove(call: Call, snapshot: ProjectSnapshot | None, workspace: Workspace) -> None:
    """For `cancel` and `prune`. A project that is given by its name alone is taken at its word."""
    if call.options["project"].get("claim"):
        _admit(call, snapshot, workspace, removes=True)


def found_by_folder(call: Call) -> Workspace:
    """For `cancel`, when the file that may name the project cannot be read."""
    project, home = call.options["project"], call.home
    noted = workspaces_of(project["origin"], project["place"], home)
    found = [each for each in noted if not project["name"] or each == home.project(project["name"])]
    if len(found) != 1:
        raise RoostError(
            f"{call.options['unreadable']}\nTo cancel without that file, name the workspace in {home.root}: "
            "-e roost_project= -e roost_project_name=NAME"
        )
    return found[0]


def share_results(call: Call, campaigns: Iterable[Campaign], workspace: Workspace, patience: float) -> None:
    group = _results_group(call)
    for folder in access.exposed_results(workspace) if group is None else ():
        _say_private(call, f"the results in {folder}")
    if action := access.share_results(group, workspace, patience, dry_run=call.dry_run):
        call.announce(f"Would {action[0].lower()}{action[1:]}" if call.dry_run else action, changed=True)
    if group is not None and not call.dry_run:
        elsewhere = [Path(each.results_dir, "label").expanduser() for each in campaigns if each.results_dir]
        for obstacle in access.obstacles(group, [workspace.root, *elsewhere]):
            call.announce(obstacle)


def _admit(
    call: Call,
    snapshot: ProjectSnapshot | None,
    workspace: Workspace,
    *,
    writes: bool = False,
    removes: bool = False,
) -> Verdict:
    """Check whose the workspace is. If that takes the controller's findings, ask for them."""
    sent = json.loads(call.options["project"]["claim"])
    claim, findings = claim_from(sent["claim"]), sent["findings"] and Findings(**sent["findings"])
    try:
        if writes and snapshot:
            return take_ownership(claim, findings, snapshot, workspace)
        return check_owner(claim, findings, snapshot, workspace, removes=removes)
    except NeedsFindingsError as need:
        raise AskControllerError({"look_for": need.question}) from need


def _results_group(call: Call) -> int | None:
    name = call.options["project"].get("results_group")
    return own_group(name, "roost_results_group") if name else None


def _say_private(call: Call, what: str) -> None:
    """It counts as no change, so that an upgrade finds a converged project converged."""
    call.announce(f"{'Would make' if call.dry_run else 'Made'} {what} private. roost_results_group shares results.")
