"""The cache of compiled apps. A build key names all that goes into a build, but for the MATLAB that makes it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..disk import digest, replacing, write_file
from ..spec.apps import App
from ..store.layout import Workspace
from ..store.manifest import File
from .compiled import Compiled

EXECUTABLE = "roost_app"


def key_of(app: App, files: Mapping[str, File], toolboxes: object, *, single_thread: bool) -> str:
    """The entry is named at run time, so apps with the same sources share a build, unless one has its own trial."""
    trial = None if app.smoke is None else [app.entry, app.argument_style, app.smoke]
    sources = {name: file.sha256 for name, file in files.items()}
    pinned = app.runtime.name if app.runtime and app.is_pinned else None  # it may need another MATLAB than the rest
    settings = [app.path, app.ignore, app.workdir, app.build, app.init, app.mcc_options, app.version]
    return digest([sources, toolboxes, settings, trial, pinned, single_thread])


def archive_of(build_key: str, made: Compiled | None, workspace: Workspace) -> Path:
    return workspace.build(digest([build_key, made and made.title]))


def note_of(build_key: str, workspace: Workspace) -> Path:
    return workspace.builds / f"{build_key}.json"


def current(build_key: str, workspace: Workspace) -> dict[str, Any] | None:
    """The release and update of the build that the build stage last chose. Later stages need not ask the build host."""
    with suppress(FileNotFoundError, ValueError):
        return dict(zip(("release", "update"), json.loads(note_of(build_key, workspace).read_bytes())))
    return None


def make_current(build_key: str, made: Compiled, workspace: Workspace) -> None:
    write_file(note_of(build_key, workspace), json.dumps([made.release, made.update]))


def keep(archive: Path, build_key: str, made: Compiled, workspace: Workspace) -> None:
    """Take in what the build host has made."""
    with archive.open("rb") as source, replacing(archive_of(build_key, made, workspace)) as stream:
        shutil.copyfileobj(source, stream)
    make_current(build_key, made, workspace)
