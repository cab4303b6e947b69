"""The operations that carry results to the controller, and reports from it."""

from __future__ import annotations

import base64
import json
from pathlib import Path

from ..spec import fields
from ..store.access import close_workspace
from ..store.kept_reports import keep_reports
from .call import Call, Result


def results_info(call: Call) -> Result:
    pieces = []
    for name, offset, length in json.loads(call.options["pieces"]):
        with Path(call.options["folder"], name).open("rb") as stream:
            stream.seek(offset)
            pieces.append(base64.b64encode(stream.read(length)).decode())
    return {"changed": False, "data": ",".join(pieces)}


def campaign_report(call: Call) -> Result:
    workspace = call.home.project(fields.text(call.options["project"].get("name"), "project.name"))
    if not call.dry_run:
        close_workspace(workspace)
    changed = keep_reports(call.options["archive"], workspace.reports, dry_run=call.dry_run)
    return {"changed": changed, "folder": str(workspace.reports)}
