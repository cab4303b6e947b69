"""A project as the controller sees it: checked, with the files that have to be shipped."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..module_utils.disk import file_digest
from ..module_utils.errors import RoostError, suggestion
from ..module_utils.shipping import walk
from ..module_utils.spec import fields
from ..module_utils.spec.project import Project, check_entry, parse_project

COLLECTION = Path(__file__).resolve().parents[2]
_KEYS = ("folder", "name", "apps", "campaigns", "runtimes", "default_runtime", "default_resources", "report_dir")


@dataclass(frozen=True)
class LocalProject:
    variables: dict[str, Any]  # as written, for the modules to parse again
    project: Project
    report_dir: Path
    listing: dict[str, Any]  # for module_utils.shipping.Shipment
    contents: dict[str, Path]  # by SHA-256


def project_folder(typed: str | None) -> Path:
    folder = _absolute(typed or ".")
    if not folder.is_dir():
        raise RoostError(f"roost_project: expected the project's folder, found no folder at {folder}.")
    return folder


def load_project(raw: Mapping[str, Any]) -> LocalProject:
    given = fields.section(raw, "project", dict.fromkeys(_KEYS, lambda value, where: value))
    folder = project_folder(given.get("folder"))
    given["name"] = given.get("name") or folder.name
    project = parse_project(given)
    report_dir = _absolute(given.get("report_dir") or "roost-reports")

    contents: dict[str, Path] = {}

    def listed(path: Path) -> str:
        sha256 = file_digest(path)
        contents[sha256] = path
        return sha256

    references = {
        name: _existing(folder / name, f"{campaign.where}.verify", "file")
        for campaign in project.campaigns.values()
        for name in campaign.references
        if not os.path.isabs(name)
    }
    # With `source: .` these lie among the sources, where changing them would outdate every result.
    not_code = {path.resolve() for path in (report_dir, *references.values())}
    sources = {}
    for app in project.apps.values():
        if not os.path.isabs(app.source):
            source = _existing(folder / app.source, f"roost_apps.{app.name}.source", "folder")
            sources[app.source] = {str(path.relative_to(source)): listed(path) for path in walk(source, not_code)}
            check_entry(app, sources[app.source])

    listing = {
        "sources": sources,
        "files": {name: listed(path) for name, path in references.items()},
        "kit": {path.name: listed(path) for path in walk(COLLECTION / "worker")},
    }
    return LocalProject(given, project, report_dir, listing, contents)


def _absolute(typed: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(typed)))


def _existing(path: Path, where: str, kind: str) -> Path:
    is_right_kind = Path.is_dir if kind == "folder" else Path.is_file
    if not is_right_kind(path):
        beside = [other.name for other in path.parent.glob("[!.]*") if is_right_kind(other)]
        raise RoostError(f"{where}: found no {kind} at {path}. {suggestion(path.name, beside)}")
    return path
