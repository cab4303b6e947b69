"""Building an app: its files and the dispatcher, in one archive that a job can carry."""

from __future__ import annotations

import os
import re
import shlex
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from ..disk import digest, replacing
from ..errors import RoostError
from ..home import Workspace
from ..shipping import File, Shipment, dangling_text, walk
from ..spec.apps import App, entry_file
from ..spec.fields import IDENTIFIER, wrong
from ..spec.project import Project
from ..tracking.scripts import is_code, is_script, named_by
from . import recipes, toolboxes
from .compiled import Compiled, read_compiled
from .dispatcher import dispatcher_files
from .fitting import fitting_runtime

COMPILE_SCRIPT = "roost_compile.m"
_MOST_HELPERS = 100  # files in a folder. A larger one is data, or installed software
_COMMENTS = re.compile(r"^[ \t]*[%#]\{[ \t\r]*$.*?^[ \t]*[%#]\}[ \t\r]*$|^[ \t]*[%#][^\n]*", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Contents:
    """The user's part of an app."""

    files: dict[str, File]  # by path in the app
    command: list[str]
    script: list[str] | None  # the words of its scripts, if the entry is one
    binary: Compiled | None = None
    dispatcher: tuple[str, ...] = ()  # Roost's own files that go with it
    helpers: dict[str, File] = field(default_factory=dict)  # of a command's script, which are in the key by themselves
    lacking: str | None = None


@dataclass(frozen=True)
class Build:
    contents: Contents
    hash: str  # of the user's files alone, so that a new dispatcher outdates no result
    files: dict[str, File]
    archive: Path
    made: Compiled | None = None  # what the gate is shown: a binary, or the current build of the recipe
    recipe: str = ""  # of an app that Roost compiles


def read_app(app: App, shipment: Shipment) -> Contents:
    """The controller reads only the parts with relative paths, and leaves the rest to the submit host."""
    files = shipment.code(app.source, f"{app.where}.source") if app.source and shipment.has(app.source) else {}
    script = None
    if app.entry and shipment.has(app.source or "") and not shipment.dangling("code", app.source or ""):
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
    links = (shipment.dangling("code", name) for name in (app.source or "", *app.include, *app.path))
    lacking = next((f"{app.where}: {dangling_text(link)}" for link in links if link), None)
    if app.binary and shipment.has(app.binary):
        return replace(_with_binary(app, app.binary, files, shipment), lacking=lacking)
    placed = [str(_place(word)) if word in loose else word for word in command]
    beside = shipment.remembered("helpers", app.name, lambda: _helpers(loose, shipment))
    helpers = {place: shipment.file(name, app.where) for place, name in beside.items() if place not in files}
    return Contents(files, placed, script, None, dispatcher_files(app, files, shipment), helpers, lacking)


def describe_build(app: App, shipment: Shipment, workspace: Workspace, cpus: int = 1) -> Build:
    """What the app's current sources build into, whether or not that exists yet."""
    contents = read_app(app, shipment)
    own = digest({name: file.sha256 for name, file in contents.files.items()})
    worker = shipment.own("worker")  # another release's, in a project that it stored
    added = {**contents.helpers, **{name: worker[name] for name in contents.dispatcher if name in worker}}
    files = {**contents.files, **added}
    if not app.is_compiled:
        archive = workspace.build(digest([own, *contents.helpers, *(file.sha256 for file in added.values())]))
        return Build(contents, own, files, archive, contents.binary)

    carried = [toolboxes.described(folder, shipment, workspace) for folder in toolboxes.compiled_in(app)]
    stamps = [[each["fingerprint"], each["stamp"]] for each in carried]
    recipe = recipes.recipe_of(app, files, stamps, single_thread=cpus == 1)
    known = shipment.remembered("compiled", recipe, lambda: _as_dict(recipes.current(recipe, workspace)))
    made = Compiled(**known) if known else None
    return Build(contents, own, files, recipes.archive_of(recipe, made, workspace), made, recipe)


def variants(project: Project) -> Iterator[tuple[App, int]]:
    """Each app with a number of CPUs for each build that it needs: one thread is fixed when an app is compiled."""
    for app in project.apps.values():
        counts = [campaign.resources.cpus for campaign in project.campaigns.values() if campaign.app is app]
        for cpus in {app.is_compiled and cpus > 1: cpus for cpus in counts or [1]}.values():
            yield app, cpus


def names_in_use(project: Project, shipment: Shipment, workspace: Workspace) -> set[str]:
    """The files in the folder of builds that this project needs."""
    builds = [describe_build(app, shipment, workspace, cpus) for app, cpus in variants(project)]
    return {path.name for build in builds for path in (build.archive, recipes.note_of(build.recipe, workspace))}


def ensure_builds(project: Project, shipment: Shipment, workspace: Workspace, *, dry_run: bool) -> list[str]:
    """Build what is not built yet, and needs no compiler. Return what was done."""
    actions = []
    for app in (app for app in project.apps.values() if not app.is_compiled):
        build = describe_build(app, shipment, workspace)
        if build.made:
            fitting_runtime(app, build.made, forecast=True)
        if not build.archive.exists():
            if not dry_run:
                pack(build.files, build.archive)
            origin = app.source or app.binary
            actions.append(f"Build the app {app.name}" + (f" from {origin}" if origin else ""))
    return actions


def pack(files: Mapping[str, File], path: Path) -> None:
    with replacing(path) as stream, tarfile.open(fileobj=stream, mode="w") as archive:
        add_files(archive, files)


def add_files(archive: tarfile.TarFile, files: Mapping[str, File]) -> None:
    for name, file in files.items():
        member = tarfile.TarInfo(name)
        member.size = file.path.stat().st_size
        member.mode = 0o755  # a helper script among the sources must stay runnable
        with file.path.open("rb") as contents:
            archive.addfile(member, contents)


def _with_binary(app: App, name: str, included: dict[str, File], shipment: Shipment) -> Contents:
    def inspect() -> dict[str, Any]:
        path = shipment.locate(name, where, "file")
        try:
            return {"made": asdict(read_compiled(path)), "apart": path.with_suffix(".ctf").is_file()}
        except RoostError as error:
            raise RoostError(f"{where}: {error}") from error

    where = f"{app.where}.binary"
    known = shipment.remembered("binaries", name, inspect)
    program = PurePosixPath(name)
    parts = [program, program.with_suffix(".ctf")] if known["apart"] else [program]  # as mcc -C leaves them
    files = {part.name: shipment.file(str(part), where) for part in parts}
    return Contents({**included, **files}, [program.name], None, Compiled(**known["made"]))


def _as_dict(made: Compiled | None) -> dict[str, Any] | None:
    return asdict(made) if made else None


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


def _helpers(words: list[str], shipment: Shipment) -> dict[str, str]:
    """The code that a command's scripts name beside themselves: each file of the project, by its place in the app."""
    found = {}
    for word in words if shipment.folder else ():
        script = shipment.locate(word, word)
        for named in sorted(map(Path, named_by(str(script)))):
            paths = list(islice(walk(named, shipment.skip), _MOST_HELPERS + 1)) if named.is_dir() else [named]
            for path in paths if len(paths) <= _MOST_HELPERS else ():
                if (
                    path.is_file()
                    and path.resolve() not in shipment.skip
                    and (is_code(path.name) or is_script(str(path)))
                ):
                    inner = path.relative_to(script.parent)
                    found[str(_place(word).parent / inner)] = str(Path(word).parent / inner)
    return found


def _script_words(entry: str, files: dict[str, File]) -> list[str] | None:
    def script(name: str) -> str | None:
        code = _COMMENTS.sub("", files[name].path.read_text("utf-8-sig", errors="replace"))
        return None if re.match(r"\s*(function|classdef)\b", code) else code

    if script(entry) is None:
        return None
    scripts = filter(None, (script(name) for name in files if name.endswith(".m")))
    return sorted({word for code in scripts for word in re.findall(IDENTIFIER, code)})
