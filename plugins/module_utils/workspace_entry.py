"""What a module sees to before it works in a workspace: whose it is, and who may read it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from .entry import announce
from .errors import RoostError
from .operations.owner import NeedsFindingsError, check_owner, take_ownership, workspaces_of
from .spec.campaigns import Campaign
from .store import access
from .store.layout import Home, Workspace
from .store.orders import ProjectSnapshot
from .store.ownership import Findings, Verdict, claim_from
from .store.permissions import own_group


def open_workspace(
    module: AnsibleModule, snapshot: ProjectSnapshot, home: Home, workspace: Workspace, *, writes: bool
) -> Verdict:
    """Check that it is this project's. A call that `writes` also has it private, and noted as this project's."""
    _results_group(module)  # a wrong one stops the first stage
    was_exposed = access.is_exposed(workspace)
    if writes:
        if was_exposed:
            _admit(module, snapshot, workspace)  # another project's is left as it is
        access.close_workspace(workspace)
        access.close_notes(home)
    verdict = _admit(module, snapshot, workspace, writes=writes)
    if was_exposed and (writes or module.check_mode):
        _say_private(module, str(workspace.root))
    return verdict


def check_may_remove(module: AnsibleModule, snapshot: ProjectSnapshot | None, workspace: Workspace) -> None:
    """For `cancel` and `prune`. A project that is given by its name alone is taken at its word."""
    if module.params["project"].get("claim"):
        _admit(module, snapshot, workspace, removes=True)


def found_by_folder(module: AnsibleModule, home: Home) -> Workspace:
    """For `cancel`, when the file that may name the project cannot be read."""
    project = module.params["project"]
    noted = workspaces_of(project["origin"], project["place"], home)
    found = [each for each in noted if not project["name"] or each == home.project(project["name"])]
    if len(found) != 1:
        raise RoostError(
            f"{module.params['unreadable']}\nTo cancel without that file, name the workspace in {home.root}: "
            "-e roost_project= -e roost_project_name=NAME"
        )
    return found[0]


def share_results(module: AnsibleModule, campaigns: Iterable[Campaign], workspace: Workspace, patience: float) -> None:
    group = _results_group(module)
    for folder in access.exposed_results(workspace) if group is None else ():
        _say_private(module, f"the results in {folder}")
    if action := access.share_results(group, workspace, patience, dry_run=module.check_mode):
        announce(f"Would {action[0].lower()}{action[1:]}" if module.check_mode else action, changed=True)
    if group is not None and not module.check_mode:
        elsewhere = [Path(each.results_dir, "label").expanduser() for each in campaigns if each.results_dir]
        for obstacle in access.obstacles(group, [workspace.root, *elsewhere]):
            announce(obstacle)


def _admit(
    module: AnsibleModule,
    snapshot: ProjectSnapshot | None,
    workspace: Workspace,
    *,
    writes: bool = False,
    removes: bool = False,
) -> Verdict:
    """If it takes the controller's findings to tell whose the workspace is, the module ends here and asks for them."""
    sent = json.loads(module.params["project"]["claim"])
    claim, findings = claim_from(sent["claim"]), sent["findings"] and Findings(**sent["findings"])
    try:
        if writes and snapshot:
            return take_ownership(claim, findings, snapshot, workspace)
        return check_owner(claim, findings, snapshot, workspace, removes=removes)
    except NeedsFindingsError as need:
        module.exit_json(look_for=need.question)


def _results_group(module: AnsibleModule) -> int | None:
    name = module.params["project"].get("results_group")
    return own_group(name, "roost_results_group") if name else None


def _say_private(module: AnsibleModule, what: str) -> None:
    """It counts as no change, so that an upgrade finds a converged project converged."""
    announce(f"{'Would make' if module.check_mode else 'Made'} {what} private. roost_results_group shares results.")
