"""The operations that carry results to the controller, and reports from it."""

import base64
import json
import tarfile
from pathlib import Path

from ..disk import holds, write_file
from ..errors import RoostError
from ..spec import fields
from ..store.access import close_workspace
from .call import Call, Result


def results_info(call: Call) -> Result:
    pieces = []
    for name, offset, length in json.loads(call.options["pieces"]):
        with Path(call.options["folder"], name).open("rb") as stream:
            stream.seek(offset)
            pieces.append(base64.b64encode(stream.read(length)).decode())
    return {"changed": False, "data": ",".join(pieces)}


def campaign_report(call: Call) -> Result:
    """`roost_keep_reports`: unpack the files that differ into the copy that outlives the controller's disk."""
    workspace = call.home.project(fields.text(call.options["project"].get("name"), "project.name"))
    archive, changed = call.options["archive"], False
    if not call.dry_run:
        close_workspace(workspace)
    try:
        with tarfile.open(archive) as bundle:
            for member in filter(tarfile.TarInfo.isfile, bundle):
                target = workspace.reports.joinpath(*(fields.name(part, archive) for part in member.name.split("/")))
                if (source := bundle.extractfile(member)) and not holds(target, contents := source.read()):
                    changed = True
                    if not call.dry_run:
                        write_file(target, contents)
    except tarfile.TarError as error:
        raise RoostError(f"archive: expected a tar file at {archive}, found: {error}") from error
    return {"changed": changed, "folder": str(workspace.reports)}
