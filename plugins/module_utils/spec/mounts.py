"""`roost_mounts`, as frozen and checked values."""

import posixpath
from dataclasses import dataclass
from typing import Any

from ..errors import RoostError
from . import fields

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
    given = fields.record("mount", _FIELDS, ["src", "path"])(entry, where)
    fstype = given.get("fstype", "nfs")
    options = {"nfs": _NFS_OPTIONS, "nfs4": _NFS_OPTIONS, "none": "bind," + _LOCAL_OPTIONS}.get(fstype, _LOCAL_OPTIONS)
    mount = Mount(given["src"], given["path"], fstype, given.get("opts", options))
    if mount.is_nfs and not (":/" in mount.src and mount.server):
        raise fields.wrong(f"{where}.src", "server:/folder, or else another fstype than nfs", mount.src)
    return mount
