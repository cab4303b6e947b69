"""What reading an app's MATLAB code tells. The host that has its source does that, once a run."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import takewhile
from typing import Any

from ..errors import RoostError, listing, suggestion
from ..matlab_code.outline import first_statement, without_comments
from ..matlab_code.search_path import Clash, CodeFile, SearchPath, is_special
from ..matlab_code.syntax import parse
from ..shipping import File, Shipment
from ..spec.apps import App
from .entries import Entry, read_entry
from .path_folders import SHIPPED, folders_of, place_of, shipped_root

STARTUP = "startup"
# The engine's functions that `worker/` has too.
REPLACED = ("exit", "quit", "pause", "restoredefaultpath", "keyboard", "ginput", "yes_or_no")
# The words of the code that decide which of Roost's own files go with it.
_WORDS = {
    "pool": rb"parfor|spmd|parfeval\w*|UseParallel",
    "gpu": rb"gpuArray|gpuDevice\w*",
    "pause": rb"pause",
    "restoredefaultpath": rb"restoredefaultpath",
}
# A startup.m that calls no others only sets the path, which Roost does too, or prints.
_OF_NO_EFFECT = frozenset(
    (
        "addpath genpath path rehash fullfile fileparts filesep mfilename pwd which exist isdeployed ispc isunix "
        "disp fprintf sprintf format more clc clear close"
    ).split()
)


@dataclass(frozen=True)
class Analysis:
    entry: Entry = field(default_factory=Entry)
    uses: list[str] = field(default_factory=list)  # the keys of _WORDS
    defines: list[str] = field(default_factory=list)  # those of REPLACED that it has itself
    ordered: list[list[str]] = field(default_factory=list)  # for each folder, its toolboxes with an order of their own
    calls: dict[str, str] = field(default_factory=dict)  # that only a toolbox on the workers can answer, and where
    clashes: dict[str, str] = field(default_factory=dict)  # messages that hold unless the engine has the function
    reordered: list[str] = field(default_factory=list)  # files that format 1 hid behind others
    build_folder: str = ""
    startup: str = ""  # the place of startup.m
    startup_begins: int = 0
    startup_has_effect: bool = False


def analyse(app: App, files: Mapping[str, File], shipment: Shipment) -> Analysis:
    if "scripts" in shipment.listing:  # format 1 has stored it, and knew no more
        return Analysis(Entry(shipment.listing["scripts"].get(app.name)))
    known: dict[str, Any] = shipment.remembered("analyses", app.name, lambda: asdict(_analyse(app, files)))
    return Analysis(**{**known, "entry": Entry(**known["entry"])})


def starts_of(app: App) -> dict[str, str]:
    """The functions that Roost calls, each with what makes it do so."""
    named = {name: f"{app.where}.{key}" for key in ("init", "build", "entry") if (name := getattr(app, key))}
    return {**named, STARTUP: "Roost, before each task"}


def clash_text(clash: Clash, app: App) -> str:
    return (
        f"{app.where}: expected one file for {clash.name}, which is called by {clash.caller}, found different ones: "
        f"{listing(map(str, clash.files))}. List the folder of the right one in {app.where}.path, or the others in "
        f"{app.where}.ignore."
    )


def own_files(app: App, path: SearchPath) -> list[CodeFile]:
    return list(filter(None, map(path.answer, [app.entry])))


def _analyse(app: App, files: Mapping[str, File]) -> Analysis:
    roots = [shipped_root(folder, files) for folder in folders_of(app)]
    path, starts = SearchPath(roots), starts_of(app)
    own = own_files(app, path) if app.build else [_own_function(app, "entry", path)]  # the build may make it
    if file := path.answer("builtin"):
        raise RoostError(f"{app.where}: expected the engine's own builtin, found {file}. Rename that function.")
    clashes = list(path.clashes(starts, own))
    if certain := [clash_text(clash, app) for clash in clashes if not clash.is_in_toolbox]:
        raise RoostError("\n".join(certain[:5]))

    hidden = {name: first for name in path.names if (first := _hidden_in_format_1(path.files_named(name), app))}
    calls = path.calls(starts, own) if app.toolboxes or hidden else {}
    in_subfolders = {(file.root, file.folder): file for name in path.names for file in path.files_named(name)}
    toolboxes = {path.toolbox_of(file, own) for file in in_subfolders.values() if file.folder}
    return Analysis(
        entry=read_entry(app.entry, own[0], path, files) if own else Entry(),
        uses=[use for use, words in _WORDS.items() if _is_used(words, files)],
        defines=[name for name in REPLACED if path.answer(name)],
        ordered=[sorted(top for owner, top in filter(None, toolboxes) if owner is root) for root in roots],
        calls={name: where for name, where in calls.items() if app.toolboxes and not path.answer(name)},
        clashes={clash.name: clash_text(clash, app) for clash in clashes},
        reordered=sorted(file.place for name, file in hidden.items() if name in calls),
        build_folder=_folder_of(_own_function(app, "build", path)) if app.build else "",
        **_startup(path),
    )


def _own_function(app: App, setting: str, path: SearchPath) -> CodeFile:
    name = getattr(app, setting)
    file = path.answer(name)
    if not file or "/@" in f"/{file.path}":
        raise RoostError(
            f"{app.where}.{setting}: found no function {name!r} in {app.source!r}. " + suggestion(name, path.names)
        )
    return file


def _folder_of(file: CodeFile) -> str:
    """From which it can be called."""
    return "/".join(takewhile(lambda name: not is_special(name), file.place.split("/")[:-1])) or "."


def _hidden_in_format_1(files: list[CodeFile], app: App) -> CodeFile | None:
    """The first of these, if another came before it when all of an app's folders stood in alphabetical order."""

    def earlier_place(file: CodeFile) -> list[str]:
        copies = (f"{SHIPPED}/{k:03}/{file.path}" for k in range(len(app.path)) if place_of(app, k) == file.root.place)
        return min(place.split("/")[:-1] for place in (file.place, *copies))

    if len(files) < 2:
        return None
    first, earlier = files[0], min(files, key=earlier_place)
    return first if first.root.files[first.path] != earlier.root.files[earlier.path] else None


def _is_used(words: bytes, files: Mapping[str, File]) -> bool:
    word = re.compile(rb"\b(?:%s)\b" % words)
    texts = (file.path.read_bytes() for name, file in files.items() if name.endswith(".m") and file.path.exists())
    return any(word.search(text) and word.search(without_comments(parse(text))) for text in texts)


def _startup(path: SearchPath) -> dict[str, Any]:
    file = path.answer(STARTUP)
    code = file.root.read(file.path) if file and file.path.endswith(".m") else None
    if not file or not code or (begins := first_statement(parse(code))) is None:
        return {}
    found = path.outline(file)
    has_effect = b"global" in without_comments(parse(code)) or bool(found and found.calls.keys() - _OF_NO_EFFECT)
    return {"startup": file.place, "startup_begins": begins, "startup_has_effect": has_effect}
