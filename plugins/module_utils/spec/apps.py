"""`roost_apps`, as frozen and checked values."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from ..errors import RoostError, listing, suggestion
from . import fields, shapes, values
from .runtimes import Runtime


@dataclass(frozen=True)
class App:
    """MATLAB code, with `source`, `entry` and `runtime`; or a `binary` that mcc made; or any other `command`."""

    name: str
    source: str | None = None
    entry: str = ""
    runtime: Runtime | None = None
    command: str | list[str] | None = None
    argument_style: str = "typed"
    version: str | None = None
    init: str = ""
    path: list[str] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    library_path: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    launcher: list[str] = field(default_factory=list)
    binary: str | None = None
    mcc_options: list[str] = field(default_factory=list)
    smoke: list[Any] | dict[str, Any] | None = None  # as written
    candidates: tuple[Runtime, ...] = ()  # the runtimes among which the gate chooses
    is_pinned: bool = False  # it names its runtime
    allow_older_update: bool = False

    @property
    def where(self) -> str:
        return f"roost_apps.{self.name}"

    @property
    def is_program(self) -> bool:
        """It is started once a task, with text arguments."""
        return bool(self.command or self.binary)

    @property
    def is_compiled(self) -> bool:
        """Roost compiles it."""
        return not self.is_program and self.runtime is not None and self.runtime.engine == "matlab_runtime"

    @property
    def toolboxes(self) -> list[str]:
        """The folders of `path` that are not shipped."""
        return [folder for folder in self.path if os.path.isabs(folder)]


_words = fields.list_of(fields.scalar_text, may_be_empty=False)
_program = fields.matching(r"\s*\S[^\0]*", "a program, or a list of a program and its first arguments")


@shapes.like(_program, _words)
def _command(raw: Any, where: str) -> str | list[str]:
    return _words(raw, where) if isinstance(raw, list) else _program(raw, where)


@shapes.like(fields.scalar_text)
def _mcc_option(raw: Any, where: str) -> str:
    word = fields.text(fields.scalar_text(raw, where), where)
    if word in ("-o", "-d", "-W", "-T", "-l") or "singleCompThread" in word:
        raise RoostError(
            f"{where}: found {word}, but Roost sets the name, folder and kind of a build, and its threads follow "
            "resources.cpus. Remove it."
        )
    return word


@shapes.takes(type=["array", "object"])
def _smoke(raw: Any, where: str) -> Any:
    if isinstance(raw, dict):
        fields.mapping_of(fields.identifier, values.value)(raw, where)
    else:
        fields.list_of(values.value)(raw, where)
    return raw


_function = fields.matching(rf"{fields.IDENTIFIER}(\.{fields.IDENTIFIER})*", "the name of a function")
_variable = fields.matching(r"[A-Za-z_][A-Za-z0-9_]*", "the name of an environment variable")
_FIELDS: dict[str, fields.Parser[Any]] = {
    "source": fields.text,
    "entry": _function,
    "command": _command,
    "argument_style": fields.one_of("typed", "text"),
    "runtime": fields.name,
    "version": fields.scalar_text,
    "init": _function,
    "path": fields.list_of(fields.text),
    "include": fields.list_of(fields.text),
    "env": fields.mapping_of(_variable, fields.scalar_text),
    "library_path": fields.list_of(fields.absolute_path),
    "modules": fields.list_of(fields.matching(r"[\w/][\w.+/@:-]*", "the name of an environment module")),
    "launcher": _words,
    "binary": fields.text,
    "mcc_options": fields.list_of(_mcc_option),
    "smoke": _smoke,
}
APPS = fields.by_name(fields.record("app", _FIELDS))
_FOR_SOURCE = ("entry", "init", "path", "mcc_options", "smoke")
_NOT_WITH = {"command": (*_FOR_SOURCE, "runtime", "binary"), "binary": (*_FOR_SOURCE, "source")}


def parse_apps(
    raw: Any, runtimes: Mapping[str, Runtime], default_runtime: str, *, allow_older_update: bool = False
) -> dict[str, App]:
    apps = {}
    for name, section in APPS(raw, "roost_apps").items():
        where = f"roost_apps.{name}"
        if kind := next((kind for kind in _NOT_WITH if kind in section), None):
            if misplaced := [key for key in _NOT_WITH[kind] if key in section]:
                raise RoostError(f"{where}: {misplaced[0]} is for MATLAB code, and does not go with {kind}.")
            section["argument_style"] = "text"
        elif missing := [key for key in ("source", "entry") if key not in section]:
            raise RoostError(f"{where}: the key {missing[0]!r} is missing. Give source and entry, binary, or command.")
        elif "launcher" in section:
            raise RoostError(f"{where}: launcher is for an MPI program, and goes with command or binary.")
        if kind != "command":
            section.update(_runtime_settings(section, runtimes, default_runtime, where))
        apps[name] = App(name, allow_older_update=allow_older_update, **section)
    return apps


def _runtime_settings(
    section: Mapping[str, Any], runtimes: Mapping[str, Runtime], default_runtime: str, where: str
) -> dict[str, Any]:
    """A binary can run on any of MathWorks' trees, whatever the default runtime is."""
    if "runtime" in section:
        runtime = fields.named(section["runtime"], runtimes, f"{where}.runtime", "roost_runtimes")
        if "binary" in section and runtime.engine == "octave":
            raise RoostError(f"{where}.runtime: expected a MATLAB Runtime for a binary, found Octave. Name another.")
        return {"runtime": runtime, "candidates": (runtime,), "is_pinned": True}
    engines = ("matlab_runtime", "matlab") if "binary" in section else ("matlab_runtime",)
    candidates = tuple(runtime for runtime in runtimes.values() if runtime.engine in engines)
    if "binary" in section:
        return {"runtime": runtimes.get(default_runtime), "candidates": candidates}
    default = fields.named(default_runtime, runtimes, "roost_default_runtime", "roost_runtimes")
    return {"runtime": default, "candidates": candidates}


def entry_file(app: App, source_files: Iterable[str]) -> str:
    """The entry must be a function or script that can be called from outside the source folder."""
    functions = defaultdict(list)
    for path in map(PurePosixPath, source_files):
        folders = path.parts[:-1]
        if path.suffix == ".m" and not any(folder == "private" or folder.startswith("@") for folder in folders):
            packages = [folder[1:] for folder in folders if folder.startswith("+")]
            functions[".".join([*packages, path.stem])].append(str(path))
    if app.entry not in functions:
        raise RoostError(
            f"{app.where}.entry: found no function {app.entry!r} among the .m files of {app.source}. "
            + suggestion(app.entry, functions)
        )
    files = functions[app.entry]
    if f"{app.entry}.m" in files:  # one at the top comes first on the path
        return f"{app.entry}.m"
    if len(files) > 1:
        raise RoostError(f"{app.where}.entry: {app.entry!r} could be any of {listing(files)}. Keep one.")
    return files[0]
