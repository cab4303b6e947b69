"""A *kit* carries all that one build needs to the build host, which knows nothing else of the project."""

from __future__ import annotations

import json
import tarfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from ..disk import add_bytes, replacing
from ..home import Workspace, new_tag
from ..shipping import Shipment
from . import recipes
from .builds import COMPILE_SCRIPT, add_files
from .compile_plan import Target

SOURCES, TRIAL = "app", "trial"  # its folders
_INSTRUCTIONS = "kit.json"


@dataclass(frozen=True)
class Instructions:
    where: str
    matlab: str
    options: list[str]
    toolboxes: list[str]
    archive: str  # the name by which jobs know the build


def pack_kit(target: Target, trial: Mapping[str, bytes], shipment: Shipment, workspace: Workspace) -> Path:
    """For its owner alone, since a trial has the app's environment."""
    app, build = target.apps[0], target.build
    options = ["-R", "-nodisplay", *(["-R", "-singleCompThread"] if target.cpus == 1 else []), *app.mcc_options]
    archive = recipes.archive_of(build.recipe, target.made, workspace).name
    instructions = Instructions(app.where, str(target.matlab.root), options, app.toolboxes, archive)
    written = {_INSTRUCTIONS: json.dumps(asdict(instructions)).encode()}
    written |= {f"{TRIAL}/{name}": contents for name, contents in trial.items()}
    if app.init:  # it may lie in a toolbox, of which only what the code names is packaged
        written[f"{SOURCES}/roost_needs.m"] = f"function roost_needs()\n    %#function {app.init}\nend\n".encode()

    path = workspace.builds / f"{new_tag()}.kit"
    with replacing(path, 0o600) as stream, tarfile.open(fileobj=stream, mode="w") as kit:
        sources = {f"{SOURCES}/{name}": file for name, file in build.files.items()}
        add_files(kit, {**sources, COMPILE_SCRIPT: shipment.own("worker")[COMPILE_SCRIPT]})
        for name, contents in written.items():
            add_bytes(kit, name, contents)
    return path


def unpack_kit(path: Path, folder: Path) -> Instructions:
    with tarfile.open(path) as kit:
        # The filter came with Python 3.9.17.
        kit.extraction_filter = getattr(tarfile, "data_filter", None)
        kit.extractall(folder)
    return Instructions(**json.loads((folder / _INSTRUCTIONS).read_bytes()))
