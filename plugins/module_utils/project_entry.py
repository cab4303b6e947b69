"""What the modules that work on a project share."""

from __future__ import annotations

import json

from ansible.module_utils.basic import AnsibleModule

from .campaign.orders import Wish
from .campaign.wanted import Wanted, want
from .digest_cache import DigestCache
from .disk import file_digest
from .entry import Options
from .errors import RoostError
from .home import Home, Workspace
from .schedulers.base import Scheduler
from .schedulers.choice import open_scheduler
from .shipping import Shipment, receive
from .spec import fields
from .spec.resources import SCHEDULERS

PROJECT_OPTIONS: Options = {"project": {"type": "dict", "required": True}, "shipment": {"type": "str"}}
PICK_OPTIONS: Options = {"only": {"type": "raw"}, "labels": {"type": "raw"}}
LOCK_SECONDS = 10  # then the action plugin tells the user, and tries again


def received(
    module: AnsibleModule, home: Home, digests: DigestCache | None = None, *, needs_files: bool
) -> tuple[Wish, Workspace]:
    """The project that the action plugin has sent. If files are lacking, the module ends here and asks for them."""
    if module.params["shipment"] is None:
        raise RoostError("This module must be called as a task, so that its action plugin can ship the project.")
    sent = json.loads(module.params["shipment"])
    workspace = home.project(sent["variables"]["name"])
    if sent["archive"]:
        receive(sent["archive"], workspace.store)
    if needs_files and (missing := [name for name in sent["needs"] if not (workspace.store / name).exists()]):
        module.exit_json(missing=missing)
    shipment = Shipment(sent["listing"], store=workspace.store, digester=digests.digest if digests else file_digest)
    return Wish(sent["variables"], shipment), workspace


def wanted_campaigns(module: AnsibleModule, home: Home, *, dry_run: bool) -> tuple[list[Wanted], Workspace]:
    """The campaigns that the option `only` picks from the project, parents first."""
    digests = DigestCache(home.digests)
    wish, workspace = received(module, home, digests, needs_files=not dry_run)
    chosen = wish.project.with_parents(fields.names(module.params["only"], "roost_only"))
    campaigns = [want(wish, campaign.name, home, workspace, dry_run=dry_run) for campaign in chosen]
    if not dry_run:
        digests.save()
    return campaigns, workspace


def use_scheduler(module: AnsibleModule, home: Home, workspace: Workspace) -> Scheduler:
    if module.params["personal_pool"]:
        home.use_personal_pool()
    return open_scheduler(module.params["project"].get("scheduler") or SCHEDULERS[0], workspace)
