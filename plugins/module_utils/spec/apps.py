"""`roost_apps`, as frozen and checked values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from ..errors import RoostError, listing, suggestion
from . import fields
from .runtimes import Runtime


@dataclass(frozen=True)
class App:
    """Either MATLAB code, with `source`, `entry` and `runtime`, or a `command`."""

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

    @property
    def where(self) -> str:
        return f"roost_apps.{self.name}"


def _command(raw: Any, where: str) -> str | list[str]:
    if isinstance(raw, list):
        return fields.list_of(fields.scalar_text, may_be_empty=False)(raw, where)
    return fields.matching(r"\s*\S[^\0]*", "a program, or a list of a program and its first arguments")(raw, where)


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
}
_FOR_MATLAB_CODE = ("entry", "init", "path", "runtime")


def parse_apps(raw: Any, runtimes: Mapping[str, Runtime], default_runtime: str) -> dict[str, App]:
    apps = {}
    for name, section in fields.sections(raw, "roost_apps", _FIELDS).items():
        where = f"roost_apps.{name}"
        if "command" in section:
            if misplaced := [key for key in _FOR_MATLAB_CODE if key in section]:
                raise RoostError(f"{where}: {misplaced[0]} is for MATLAB code, and does not go with command.")
            section["argument_style"] = "text"
        else:
            if missing := [key for key in ("source", "entry") if key not in section]:
                raise RoostError(f"{where}: the key {missing[0]!r} is missing. Give source and entry, or command.")
            setting = f"{where}.runtime" if "runtime" in section else "roost_default_runtime"
            chosen = section.get("runtime", default_runtime)
            section["runtime"] = fields.named(chosen, runtimes, setting, "roost_runtimes")
        apps[name] = App(name, **section)
    return apps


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
