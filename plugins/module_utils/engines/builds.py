"""Building an app: its files and the dispatcher, in one archive that a job can carry."""

from __future__ import annotations

import os
import re
import shlex
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..disk import digest, replacing
from ..home import Workspace
from ..shipping import File, Shipment
from ..spec.apps import App, entry_file
from ..spec.fields import IDENTIFIER, wrong

_ADDED = ("roost_dispatch.m", "keyboard.m")
_COMMENTS = re.compile(r"^[ \t]*[%#]\{[ \t\r]*$.*?^[ \t]*[%#]\}[ \t\r]*$|^[ \t]*[%#][^\n]*", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Contents:
    """The user's part of an app."""

    files: dict[str, File]  # by path in the app
    command: list[str]
    script: list[str] | None  # the words of its scripts, if the entry is one


@dataclass(frozen=True)
class Build:
    contents: Contents
    hash: str  # of the user's files alone, so that a new dispatcher outdates no result
    files: dict[str, File]
    archive: Path


def read_app(app: App, shipment: Shipment) -> Contents:
    """The controller reads only the parts with relative paths, and leaves the rest to the submit host."""
    files = shipment.code(app.source, f"{app.where}.source") if app.source and shipment.has(app.source) else {}
    script = None
    if app.entry and shipment.has(app.source or ""):
        entry = entry_file(app, files)
        script = shipment.remembered("scripts", app.name, lambda: _script_words(entry, files))

    command = shipment.remembered("commands", app.name, lambda: _words(app, shipment)) if app.command else []
    loose = shipment.remembered("programs", app.name, lambda: _project_files(command, files, shipment))
    for setting, names in (("command", loose), ("include", app.include)):
        for name in filter(shipment.has, names):
            found = shipment.code(name, f"{app.where}.{setting}", "file or folder")
            files |= {str(_place(name) / inner): file for inner, file in found.items()}
    for number, name in enumerate(app.path):
        if not os.path.isabs(name):
            found = shipment.code(name, f"{app.where}.path")
            files |= {f"roost_path/{number:03}/{inner}": file for inner, file in found.items()}
    return Contents(files, [str(_place(word)) if word in loose else word for word in command], script)


def describe_build(app: App, shipment: Shipment, workspace: Workspace) -> Build:
    """What the app's current sources build into, whether or not that exists yet."""
    contents = read_app(app, shipment)
    own = digest({name: file.sha256 for name, file in contents.files.items()})
    added = {} if app.command else {name: shipment.own("worker")[name] for name in _ADDED}
    archive = workspace.build(digest([own, *(file.sha256 for file in added.values())]))
    return Build(contents, own, {**contents.files, **added}, archive)


def ensure_builds(apps: Iterable[App], shipment: Shipment, workspace: Workspace, *, dry_run: bool) -> list[str]:
    """Build what is not built yet. Return what was done."""
    actions = []
    for app in apps:
        build = describe_build(app, shipment, workspace)
        if not build.archive.exists():
            if not dry_run:
                _pack(build)
            actions.append(f"Build the app {app.name}" + (f" from {app.source}" if app.source else ""))
    return actions


def _place(name: str) -> PurePosixPath:
    """A file from outside the project lies at the top of the app."""
    path = PurePosixPath(name)
    return PurePosixPath(path.name) if path.is_absolute() or ".." in path.parts else path


def _words(app: App, shipment: Shipment) -> list[str]:
    if isinstance(app.command, list):
        return app.command
    typed = app.command or ""
    if shipment.folder and os.path.isfile(shipment.folder / typed):
        return [typed]
    try:
        return shlex.split(typed)
    except ValueError as error:
        raise wrong(f"{app.where}.command", f"words as a shell splits them ({error}), or a list", typed) from error


def _project_files(command: list[str], sources: dict[str, File], shipment: Shipment) -> list[str]:
    """The words of a command that are files of the project. A program with a '/' in its name has to be one."""
    candidates = [word for word in command if not os.path.isabs(word) and os.path.normpath(word) not in sources]
    return [
        word
        for word in candidates
        if (word == command[0] and "/" in word) or (shipment.folder and os.path.isfile(shipment.folder / word))
    ]


def _script_words(entry: str, files: dict[str, File]) -> list[str] | None:
    def script(name: str) -> str | None:
        code = _COMMENTS.sub("", files[name].path.read_text("utf-8-sig", errors="replace"))
        return None if re.match(r"\s*(function|classdef)\b", code) else code

    if script(entry) is None:
        return None
    scripts = filter(None, (script(name) for name in files if name.endswith(".m")))
    return sorted({word for code in scripts for word in re.findall(IDENTIFIER, code)})


def _pack(build: Build) -> None:
    with replacing(build.archive) as stream, tarfile.open(fileobj=stream, mode="w") as archive:
        for name, file in build.files.items():
            member = tarfile.TarInfo(name)
            member.size = file.path.stat().st_size
            member.mode = 0o755  # a helper script among the sources must stay runnable
            with file.path.open("rb") as contents:
                archive.addfile(member, contents)
