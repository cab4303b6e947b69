"""`roost_mounts`, as frozen and checked values, and what it means for the host that installs the runtimes."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from ..errors import RoostError
from . import fields
from .runtimes import Runtime

_LOCAL_OPTIONS = "ro,nosuid,nodev,nofail"
# With bg, a host that boots before its server goes on trying, and is not held up.
_NFS_OPTIONS = _LOCAL_OPTIONS + ",hard,bg,_netdev"


@dataclass(frozen=True)
class Mount:
    src: str
    path: str
    fstype: str
    opts: str

    @property
    def options(self) -> list[str]:
        return self.opts.split(",")

    @property
    def is_bind(self) -> bool:
        return not {"bind", "rbind"}.isdisjoint(self.options)

    @property
    def is_nfs(self) -> bool:
        return self.fstype in ("nfs", "nfs4")

    @property
    def server(self) -> str:
        return self.src.partition(":/")[0].strip("[]") if self.is_nfs else ""

    @property
    def exported(self) -> str:
        """The folder's path on its NFS server."""
        return posixpath.normpath("/" + self.src.partition(":/")[2])


def folder(value: Any, where: str) -> str:
    text = fields.matching(r"/[^\0\n\r]*", "an absolute path")(value, where)
    if not (relative := posixpath.normpath(text).lstrip("/")):
        raise fields.wrong(where, "a folder below /", value)
    return "/" + relative


_FIELDS: dict[str, fields.Parser[Any]] = {
    "src": fields.matching(r"[^\0\n\r#-][^\0\n\r]*", "a source such as nas:/vol/mcr"),
    "path": folder,
    "fstype": fields.matching(r"\w[\w.]*", "a type of file system, such as nfs"),
    "opts": fields.matching(r"\S+", "mount options with commas between them, such as ro,hard"),
}


def parse_mounts(raw: Any) -> list[Mount]:
    """In the order of mounting: a folder comes before those in it."""
    if not isinstance(raw, list):
        raise fields.wrong("roost_mounts", "a list such as [{src: 'nas:/vol/mcr', path: /shared}]", raw)
    by_path: dict[str, Mount] = {}
    for index, entry in enumerate(raw):
        mount = _mount(entry, f"roost_mounts[{index}]")
        if by_path.setdefault(mount.path, mount) != mount:
            raise RoostError(f"roost_mounts: expected one entry for {mount.path}, found two that differ.")
    return [by_path[path] for path in sorted(by_path)]


def _mount(entry: Any, where: str) -> Mount:
    given = fields.section(entry, where, _FIELDS, required=("src", "path"))
    fstype = given.get("fstype", "nfs")
    options = {"nfs": _NFS_OPTIONS, "nfs4": _NFS_OPTIONS, "none": "bind," + _LOCAL_OPTIONS}.get(fstype, _LOCAL_OPTIONS)
    mount = Mount(given["src"], given["path"], fstype, given.get("opts", options))
    if mount.is_nfs and not (":/" in mount.src and mount.server):
        raise fields.wrong(f"{where}.src", "server:/folder, or else another fstype than nfs", mount.src)
    return mount


def of_prefixes(runtimes: Iterable[Runtime], server: str) -> list[dict[str, str]]:
    """The entries that mount the runtimes' prefixes from a server. A prefix inside another comes with it."""
    prefixes = {PurePosixPath(runtime.prefix) for runtime in runtimes if runtime.prefix}
    host = f"[{server}]" if ":" in server else server
    outermost = sorted(str(prefix) for prefix in prefixes if prefixes.isdisjoint(prefix.parents))
    return [{"src": f"{host}:{prefix}", "path": prefix} for prefix in outermost]


def served_by(mounts: Iterable[Mount], names: Collection[str]) -> list[str]:
    """The folders that a host with these names is to export."""
    return sorted({mount.exported for mount in mounts if mount.server in names})


def for_installer(mounts: Iterable[Mount], names: Collection[str]) -> list[Mount]:
    """What the host that installs the runtimes mounts: nothing over its own tree, and a NAS with write access."""
    needed = []
    for mount in mounts:
        if mount.server in names:
            if mount.exported != mount.path:
                needed.append(Mount(mount.exported, mount.path, "none", "bind,nofail"))
        elif not mount.is_bind:
            needed.append(replace(mount, opts=",".join("rw" if word == "ro" else word for word in mount.options)))
    return needed
