"""What the controller can tell of where a project comes from. Nothing is written into its folder."""

from __future__ import annotations

import os
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from ..module_utils.commands import run
from ..module_utils.disk import digest
from ..module_utils.errors import RoostError
from ..module_utils.store.manifest import FileManifest
from ..module_utils.store.ownership import Findings, Origin, Owner, are_clones, share_a_repository
from ..module_utils.walking import walk
from .answers import awx_variable

_AWX = "AWX"
_STAGE_OF_A_TEMPLATE = re.compile(r": (provision|qualify|run|status|cancel)$")
# An address may hold a token, and has several spellings.
_NOT_OF_THE_REPOSITORY = re.compile(r"^\w+://|[^/]*@|\?.*|(\.git)?/*$")


def origin_of(folder: Path, raw: Mapping[str, Any], task_vars: Mapping[str, Any], *, has_files: bool) -> Origin:
    """`raw` is the option `project`."""
    folder, controller = folder.resolve(), socket.gethostname()
    born = _birth_time(folder)
    identity: list[Any] = [folder.stat().st_ino, born or controller]  # a new folder may get a deleted one's inode
    is_exact = bool(born and raw.get("folder"))
    inventory = []
    if template := awx_variable("job_template_name", task_vars):  # every job has a new copy, without .git
        name = _STAGE_OF_A_TEMPLATE.sub("", str(template))
        identity, controller, is_exact = [name, os.path.relpath(folder)], f"{_AWX} ({name})", True
    elif not raw.get("folder"):
        sources = task_vars.get("ansible_inventory_sources") or ()
        inventory = sorted(os.path.realpath(source) for source in sources if os.path.exists(source))
    is_incidental = bool(raw.get("name")) and not raw.get("folder") and not has_files
    git = _git_identity(folder) if raw.get("folder") else {}
    return Origin(digest([identity, inventory]), str(folder), controller, is_exact, is_incidental, inventory, **git)


def trace_of(raw: Mapping[str, Any], task_vars: Mapping[str, Any]) -> dict[str, str]:
    """What a workspace may have noted of a project whose files, or whose very folder, cannot be read."""
    folder = Path(raw["folder"]).expanduser().resolve()
    if folder.is_dir():
        return {"origin": origin_of(folder, raw, task_vars, has_files=True).id, "place": ""}
    return {"origin": "", "place": Origin("", str(folder), socket.gethostname()).place}


def look_for(
    owner: Owner, ours: Origin, manifest: FileManifest | None = None, last_run: float | None = None
) -> Findings:
    """`last_run` is given for an owner whose folder is not known."""
    rival = next((theirs.folder for theirs in reversed(owner.origins) if _is_still_there(theirs, ours)), None)
    is_fresh_copy = ours.controller.startswith(f"{_AWX} (")
    return Findings(rival, not last_run or is_fresh_copy or _could_have_run(owner, ours, manifest, last_run))


def _is_still_there(theirs: Origin, ours: Origin) -> bool:
    """At its own path, or at its place in this clone of its repository, or in another inventory."""
    if (
        ours.inventory
        and set(ours.inventory).isdisjoint(theirs.inventory)
        and any(map(os.path.exists, theirs.inventory))
    ):
        return True
    is_elsewhere = theirs.controller != ours.controller and theirs.git_checkout != ours.git_checkout
    if theirs.is_incidental or (is_elsewhere and are_clones(theirs, ours)):  # as when controllers share a disk
        return False
    here, places = Path(ours.folder), [Path(theirs.folder)]
    if share_a_repository(theirs, ours):
        top = here.joinpath(*[".."] * len(PurePosixPath(ours.git_path or "").parts))
        places.append(top / (theirs.git_path or ""))
    sign = "roost.yml" if os.path.exists(here / "roost.yml") else ""
    return any(os.path.exists(place / sign) and not place.samefile(here) for place in places)


def _could_have_run(owner: Owner, ours: Origin, manifest: FileManifest | None, last_run: float) -> bool:
    """The folder that made the last run was there by then, and all that differs from that run is newer."""
    folder = Path(ours.folder)
    if ours.is_incidental:
        return True
    if float(_birth_time(folder) or 0) > last_run:
        return False
    code = manifest.listing.get("code", {}).values() if manifest else ()
    new = {sha256 for files in code for sha256 in files.values() if sha256[:16] not in owner.fingerprint.files}
    if manifest and new:
        return any(manifest.to_ship[sha256].stat().st_ctime > last_run for sha256 in new)
    settings = folder / "roost.yml"
    if not settings.exists() or settings.stat().st_ctime > last_run or b"{{" in settings.read_bytes():
        return True
    return any(path.stat().st_ctime > last_run for path in walk(folder))


def _birth_time(folder: Path) -> str | None:
    """Python has it on macOS, and GNU stat on Linux. Some file systems keep none."""
    born = getattr(folder.stat(), "st_birthtime", None)
    if born is None:
        with suppress(RoostError):
            born = run("stat", "--format=%.9W", folder, purpose="date a folder", env={"LC_ALL": "C"}).strip()
    return str(born) if re.fullmatch(r"[1-9][\d.]*", str(born)) else None


def _git_identity(folder: Path) -> dict[str, Any]:
    """Nothing unless git is installed and tracks the folder."""

    def git(*arguments: str) -> list[str]:
        with suppress(RoostError):
            return run("git", "-C", folder, *arguments, purpose="ask git").split("\n")[:-1]
        return []

    if not any(os.path.exists(above / ".git") for above in (folder, *folder.parents)):
        return {}
    if not (
        found := git("rev-parse", "--is-shallow-repository", "--show-prefix", "--git-path", "logs/HEAD", "HEAD:./")
    ):
        return {}
    is_shallow, path, log = found[:3]
    began = b""
    with suppress(OSError), (folder / log).open("rb") as stream:
        began = stream.readline()
    roots = [] if is_shallow == "true" else git("rev-list", "--max-parents=0", "--first-parent", "HEAD")
    remote = _NOT_OF_THE_REPOSITORY.sub("", "".join(git("config", "remote.origin.url"))).replace(":", "/")
    return {
        "git_roots": roots,
        "git_remote": remote and digest(remote),
        "git_checkout": digest(began.hex()),
        "git_path": path,
    }
