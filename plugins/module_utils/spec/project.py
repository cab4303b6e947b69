"""What the user wrote, as frozen and checked values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from ..errors import RoostError, listing, suggestion
from . import fields, values
from .rules import Rules, parse_rules
from .runtimes import Runtime, parse_runtimes


@dataclass(frozen=True)
class App:
    name: str
    source: str
    entry: str
    runtime: Runtime
    argument_style: str = "typed"


@dataclass(frozen=True)
class Resources:
    cpus: int = 1
    memory: int = 2048  # MB
    disk: int = 1024  # MB
    time: int | None = None  # seconds


@dataclass(frozen=True)
class Campaign:
    name: str
    app: App
    resources: Resources
    tasks: list[dict[str, Any]] = field(default_factory=lambda: [{}])
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    label: Any = None
    args: list[Any] = field(default_factory=list)
    outputs: list[Any] = field(default_factory=list)
    verify: dict[str, Rules] = field(default_factory=dict)

    @property
    def where(self) -> str:
        return f"roost_campaigns.{self.name}"

    @property
    def references(self) -> list[str]:
        return [rules.reference for rules in self.verify.values() if rules.reference]


@dataclass(frozen=True)
class Project:
    name: str
    apps: dict[str, App]
    campaigns: dict[str, Campaign]


def _resources(raw: Any, where: str) -> dict[str, int]:
    return fields.section(raw, where, _RESOURCE_FIELDS)


def _name_pattern(raw: Any, where: str) -> Any:
    """A label or a file name: text stays text, even if it looks like a number."""
    return fields.text(raw, where) if isinstance(raw, str) else values.template(raw, where)


_Fields = dict[str, fields.Parser[Any]]
_parameters = fields.mapping_of(fields.identifier, values.value)
_RESOURCE_FIELDS: _Fields = {
    "cpus": fields.count,
    "memory": fields.megabytes,
    "disk": fields.megabytes,
    "time": fields.seconds,
}
_APP_FIELDS: _Fields = {
    "source": fields.text,
    "entry": fields.matching(rf"{fields.IDENTIFIER}(\.{fields.IDENTIFIER})*", "the name of a function"),
    "argument_style": fields.one_of("typed", "text"),
    "runtime": fields.name,
}
_CAMPAIGN_FIELDS: _Fields = {
    "app": fields.name,
    "tasks": fields.list_of(_parameters, may_be_empty=False),
    "sweep": fields.mapping_of(fields.identifier, fields.list_of(values.value, may_be_empty=False)),
    "params": _parameters,
    "label": _name_pattern,
    "args": fields.list_of(values.template),
    "outputs": fields.list_of(_name_pattern),
    "resources": _resources,
    "verify": fields.mapping_of(fields.text, parse_rules),
}


def parse_project(raw: Mapping[str, Any]) -> Project:
    """`raw` holds the project's variables, without their prefix `roost_`."""
    runtimes = parse_runtimes(raw.get("runtimes"))
    default_runtime = raw.get("default_runtime") or ""
    default_resources = Resources(**_resources(raw.get("default_resources") or {}, "roost_default_resources"))

    apps = {}
    for name, section in fields.sections(
        raw.get("apps"), "roost_apps", _APP_FIELDS, required=["source", "entry"]
    ).items():
        where = f"roost_apps.{name}.runtime" if "runtime" in section else "roost_default_runtime"
        section["runtime"] = _named(section.get("runtime", default_runtime), runtimes, where, "roost_runtimes")
        apps[name] = App(name, **section)

    campaigns = {}
    for name, section in fields.sections(
        raw.get("campaigns"), "roost_campaigns", _CAMPAIGN_FIELDS, required=["app"]
    ).items():
        section["app"] = _named(section["app"], apps, f"roost_campaigns.{name}.app", "roost_apps")
        section["resources"] = replace(default_resources, **section.get("resources", {}))
        campaigns[name] = Campaign(name, **section)

    return Project(fields.text(raw.get("name"), "roost_project_name"), apps, campaigns)


def check_entry(app: App, source_files: Iterable[str]) -> None:
    """The entry must be a function that can be called from outside the source folder."""
    functions = defaultdict(list)
    for path in map(PurePosixPath, source_files):
        folders = path.parts[:-1]
        if path.suffix == ".m" and not any(folder == "private" or folder.startswith("@") for folder in folders):
            packages = [folder[1:] for folder in folders if folder.startswith("+")]
            functions[".".join([*packages, path.stem])].append(str(path))
    if app.entry not in functions:
        raise RoostError(
            f"roost_apps.{app.name}.entry: found no function {app.entry!r} among the .m files of {app.source}. "
            + suggestion(app.entry, functions)
        )
    files = functions[app.entry]
    if len(files) > 1 and f"{app.entry}.m" not in files:  # one at the top comes first on the path
        raise RoostError(f"roost_apps.{app.name}.entry: {app.entry!r} could be any of {listing(files)}. Keep one.")


def _named(name: Any, defined: Mapping[str, fields.T], where: str, variable: str) -> fields.T:
    if not isinstance(name, str) or name not in defined:
        raise RoostError(f"{where}: expected a name from {variable}, found {name!r}. {suggestion(str(name), defined)}")
    return defined[name]
