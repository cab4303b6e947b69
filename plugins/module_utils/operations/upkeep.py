"""The operations `cancel`, `prune` and `export`, from their options to their results."""

from __future__ import annotations

import json
from pathlib import Path

from ..spec import fields
from .call import Call, Result, acted
from .cancel import cancel
from .export import export
from .export_folder import exporting_into
from .project import Arrival, as_sent, use_scheduler
from .prune import prune
from .workspace import check_may_remove, found_by_folder


def cancel_campaigns(call: Call) -> Result:
    given = call.options
    workspace = found_by_folder(call) if given["unreadable"] else call.home.project(given["project"]["name"])
    check_may_remove(call, None, workspace)
    if given["unreadable"] and workspace.scheduler.exists():  # that setting may be in the file too
        given["project"]["scheduler"] = workspace.scheduler.read_text("ascii")
    scheduler = use_scheduler(call, workspace)
    only = fields.names(given["only"], "roost_only")
    actions = cancel(only, given["labels"], workspace, scheduler, dry_run=call.dry_run)
    return {**acted(actions), "workspace": str(workspace.root)}


def prune_campaigns(call: Call) -> Result:
    snapshot, workspace = as_sent(call)[:2]
    check_may_remove(call, snapshot, workspace)
    only = fields.names(call.options["only"], "roost_only")
    pruned = prune(only, snapshot, workspace, dry_run=call.dry_run, raw_labels=call.options["labels"])
    return {**acted(pruned.actions), "pruned": json.dumps({"results": pruned.results, "held": pruned.held})}


def export_campaigns(call: Call) -> Result:
    given = call.options
    arrival = Arrival(call, dry_run=call.dry_run)
    campaigns, workspace = arrival.resolved(), arrival.workspace
    typed = given["folder"] and fields.host_folder(given["folder"], "roost_export_dir")
    folder = Path(typed) if typed else workspace.export
    with exporting_into(folder, workspace, dry_run=call.dry_run):
        actions = export(campaigns, given["labels"], folder, dry_run=call.dry_run)
    return {**acted(actions), "folder": str(folder)}
