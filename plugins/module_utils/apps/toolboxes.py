"""The toolboxes that are compiled into an app. They lie on the build host, which the build stage alone can ask."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from ..disk import digest, text_if_any, write_file
from ..spec.apps import App
from ..store.layout import Workspace
from ..store.manifest import FileManifest
from ..tracking.changes import MOST_NAMED, Reader
from ..tracking.scan import FOLDER, Tracked, scan

_KIND = "toolboxes"
_FOR_BUILDING = (".m", ".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".f", ".F", ".f90", ".o", ".a")


def compiled_in(app: App) -> list[str]:
    """A `version` stands for them."""
    return app.toolboxes if app.is_compiled and app.version is None else []


def contents(folders: Iterable[str]) -> dict[str, dict[str, str]]:
    """On the build host: what each file of each folder holds."""
    reader = Reader(math.inf)
    scans = {folder: scan(Tracked(folder.rstrip("/"))) for folder in folders}
    return {
        folder: {path: reader.contents(path, each) for path, each in found.items() if each.kind != FOLDER}
        for folder, found in scans.items()
    }


def note(found: Mapping[str, dict[str, str]], manifest: FileManifest, workspace: Workspace, *, dry_run: bool) -> None:
    """Keep what the build host has said, for the later stages."""
    known, news = _read(workspace), {}
    for folder, files in found.items():
        if files != (earlier := known.get(folder, {}).get("files")):
            changed = sorted({path for path, contents in files.items() ^ (earlier or files).items()})
            news[folder] = {"files": files, "changed": changed[:MOST_NAMED]}
            manifest.listing.setdefault(_KIND, {})[folder] = _described(folder, news[folder], manifest)
    if news and not dry_run:
        write_file(workspace.tracked / f"{_KIND}.json", json.dumps({**known, **news}))


def described(folder: str, manifest: FileManifest, workspace: Workspace) -> dict[str, Any]:
    """Its `fingerprint` on the build host, the files that last `changed` there, and a `stamp` of it on this host.

    With the stamp, a run that skips the build stage does not use a build of a toolbox that has changed since.
    """
    return manifest.remembered(_KIND, folder, lambda: _described(folder, _read(workspace).get(folder), manifest))


def code_stamps(app: App, manifest: FileManifest) -> list[str]:
    """Of what an app's `build` may use in the toolboxes that this host has. Tasks may write other files there."""

    def stamp(folder: str) -> str:
        found = scan(Tracked(folder.rstrip("/"))).items()
        return digest([[path, each.size, each.mtime] for path, each in found if path.endswith(_FOR_BUILDING)])

    folders = app.toolboxes if app.version is None else []
    return [manifest.remembered("code stamps", folder, partial(stamp, folder)) for folder in folders]


def _described(folder: str, noted: Mapping[str, Any] | None, manifest: FileManifest) -> dict[str, Any]:
    here = manifest.scan(Tracked(folder.rstrip("/"))) or {}
    return {
        "fingerprint": noted and digest(noted["files"]),
        "changed": noted["changed"] if noted else [],
        "stamp": digest([[path, each.size, each.mtime] for path, each in here.items() if each.kind != FOLDER]),
    }


def _read(workspace: Workspace) -> dict[str, Any]:
    return dict(json.loads(text_if_any(workspace.tracked / f"{_KIND}.json") or "{}"))
