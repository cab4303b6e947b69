"""What `roost_mounts` means for the host that installs the runtimes."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from ..module_utils.spec.mounts import Mount
from ..module_utils.spec.runtimes import Runtime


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
