"""A compile bundle carries all that one build needs to the build host, which knows nothing else of the project."""

import json
import tarfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from ..disk import add_bytes, replacing
from ..store.layout import Workspace, new_tag
from ..store.manifest import FileManifest
from . import build_cache
from .builds import COMPILE_SCRIPT, add_files
from .compile_plan import Target
from .dispatcher import refuse_names_that_it_calls
from .runtime_selection import select_runtime
from .search_order import search_order

SOURCES, TRIAL = "app", "trial"  # its folders
_INSTRUCTIONS = "kit.json"


@dataclass(frozen=True)
class Instructions:
    where: str
    matlab: str
    options: list[str]
    toolboxes: list[str]
    archive: str  # the name by which jobs know the build
    search_path: str = ""
    build: str = ""
    build_folder: str = ""
    has_workdir: bool = False


def pack_bundle(target: Target, trial: Mapping[str, bytes], manifest: FileManifest, workspace: Workspace) -> Path:
    """For its owner alone, since a trial has the app's environment."""
    app, build = target.apps[0], target.build
    options = ["-R", "-nodisplay", *(["-R", "-singleCompThread"] if target.cpus == 1 else []), *app.mcc_options]
    archive = build_cache.archive_of(build.key, target.made, workspace).name
    contents, installed = build.contents, select_runtime(app, target.made, dry_run=True)[1]
    refuse_names_that_it_calls(app, contents, manifest.worker())
    order = search_order(app, contents, manifest, installed.functions)
    building = (app.build, contents.analysis.build_folder, app.workdir is not None)
    instructions = Instructions(app.where, str(target.matlab.root), options, app.toolboxes, archive, order, *building)
    written = {_INSTRUCTIONS: json.dumps(asdict(instructions)).encode()}
    written |= {f"{TRIAL}/{name}": data for name, data in trial.items()}
    if app.init:  # it may lie in a toolbox, of which only what the code names is packaged
        written[f"{SOURCES}/roost_needs.m"] = f"function roost_needs()\n    %#function {app.init}\nend\n".encode()

    path = workspace.builds / f"{new_tag()}.kit"
    with replacing(path, 0o600) as stream, tarfile.open(fileobj=stream, mode="w") as bundle:
        sources = {f"{SOURCES}/{name}": file for name, file in build.files.items()}
        folders = (f"{SOURCES}/{name}" for name in contents.folders)
        add_files(bundle, {**sources, COMPILE_SCRIPT: manifest.worker()[COMPILE_SCRIPT]}, folders)
        for name, data in written.items():
            add_bytes(bundle, name, data)
    return path


def unpack_bundle(path: Path, folder: Path) -> Instructions:
    with tarfile.open(path) as bundle:
        # The filter came with Python 3.9.17.
        bundle.extraction_filter = getattr(tarfile, "data_filter", None)
        bundle.extractall(folder)
    return Instructions(**json.loads((folder / _INSTRUCTIONS).read_bytes()))
