"""Who may read a workspace: its owner alone, but for the results, which `roost_results_group` may read too.

A closed folder closes all that is in it, so no file's own permissions matter, and jobs keep their usual umask.
While results are shared the group may pass through the workspace, and everything beside `results` is closed itself.
"""

from __future__ import annotations

import json
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..disk import locked, write_file
from . import results as outputs
from .layout import Home, Workspace
from .ledger import Ledger
from .permissions import close, closed_above, grant, group_name, is_open, is_own, let_read, make_private

_READ_AND_ENTER = stat.S_IRGRP | stat.S_IXGRP


@dataclass(frozen=True)
class Access:
    """Kept in the workspace, so that the follower publishes results in the same way."""

    group: int | None = None
    is_applied: bool = False  # to the results that exist
    made: list[str] = field(default_factory=list)  # each `results_dir` that Roost has made


def read_access(workspace: Workspace) -> Access:
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        noted = json.loads(workspace.access.read_bytes())
        return Access(noted["group"], noted["is_applied"], noted["made"])
    return Access()


def is_exposed(workspace: Workspace) -> bool:
    """As an earlier release has left it, or as somebody has opened it since."""
    if not is_open(workspace.root):
        return False
    found, group = workspace.root.stat(), read_access(workspace).group
    if not is_own(workspace.root):
        unshared = (folder for folder in workspace.folders if group is None or folder != workspace.all_results)
        return any(not folder.exists() or (is_open(folder) and is_own(folder)) for folder in unshared)
    return (found.st_gid, found.st_mode & 0o077) != (group, stat.S_IXGRP)


def exposed_results(workspace: Workspace) -> list[Path]:
    """Each `results_dir` in which an earlier release has left results open, until `share_results` has closed them."""
    if read_access(workspace) != Access():
        return []
    return sorted({folder.parent for folder in _published_outside(workspace) if is_open(folder)})


def close_workspace(workspace: Workspace) -> None:
    """Make it if need be. This comes before anything is written into it."""
    if is_exposed(workspace) or not workspace.root.exists():
        _close_root(workspace)


def close_notes(home: Home) -> None:
    """Those of Roost's own folders that hold projects' data. Workers must be able to read the runtimes beside them."""
    for folder in home.private_tools:
        make_private(folder)
    with suppress(FileNotFoundError):
        (home.tools / home.digests.name).replace(home.digests)  # where an earlier release kept it
    shutil.rmtree(home.tools / "settled", ignore_errors=True)  # its cache of outcomes, which others could read


def share_results(group: int | None, workspace: Workspace, patience: float, *, dry_run: bool) -> str | None:
    """Have the results readable by this group, or by none. Say what that changes for a group."""
    before = read_access(workspace)
    is_current = before.is_applied and before.group == group and (group is None or is_open(workspace.root))
    if not dry_run and not is_current:
        with locked(workspace.lock, patience=patience):
            _apply(group, workspace)
    elif not dry_run and group is not None:
        _close_all_but_results(workspace)
    if is_current or (group is None and before.group is None):
        return None
    if group is None:
        return f"Stop sharing the results with the group {group_name(before.group or 0)}"
    return f"Share the results with the group {group_name(group)}"


def obstacles(group: int, folders: Iterable[Path]) -> list[str]:
    """The folders above these that keep the group out. Roost opens none that is not its own."""
    closed = sorted({found for folder in folders if (found := closed_above(folder, group))})
    return [f"The group {group_name(group)} cannot reach the results until it may enter {each}" for each in closed]


class Publisher:
    """Gives a campaign's results their permissions as they are published. The caller holds the lock."""

    def __init__(self, results: Path, workspace: Workspace) -> None:
        self._results, self._workspace = results, workspace
        self._access = read_access(workspace)
        self._is_outside = not _lies_inside(results, workspace)

    def make_folder(self) -> None:
        results, group = self._results, self._access.group
        if group is not None:
            _close_all_but_results(self._workspace)  # what this step has added
        if results.is_dir():
            return
        if self._is_outside:
            _write(replace(self._access, made=sorted({*self._access.made, str(results)})), self._workspace)
        make_private(results)
        if group is not None:
            for folder in (results,) if self._is_outside else (results, results.parent):
                grant(folder, group, _READ_AND_ENTER)

    def prepare(self, folder: Path) -> None:
        """For a task's folder, before anybody else can see it."""
        if self._access.group is not None:
            let_read(folder, self._access.group)
        elif self._is_outside:
            close(folder)


def _apply(group: int | None, workspace: Workspace) -> None:
    """The note is marked first, so that the next run finishes what an interrupted one has begun."""
    before = read_access(workspace)
    _write(replace(before, group=before.group if group is None else group, is_applied=False), workspace)
    _close_root(workspace)
    made = [Path(folder) for folder in before.made if Path(folder).is_dir()]
    if group is None:
        for folder in (*made, *_published_outside(workspace)):
            close(folder)
    else:
        _close_each_folder(workspace)
        inside = [] if workspace.all_results.is_symlink() else [workspace.all_results]
        for folder in (*inside, *_published_outside(workspace)):
            let_read(folder, group)
        for folder in made:
            grant(folder, group, _READ_AND_ENTER)
        grant(workspace.root, group, stat.S_IXGRP)
    _write(replace(before, group=group, is_applied=True), workspace)


def _close_root(workspace: Workspace) -> None:
    """If another account has made it for this one, only what is in it can be closed."""
    if not workspace.root.exists() or is_own(workspace.root):
        make_private(workspace.root)
    else:
        _close_each_folder(workspace)
        close(workspace.all_results)


def _close_each_folder(workspace: Workspace) -> None:
    for folder in workspace.folders:
        folder.mkdir(0o700, exist_ok=True)
    _close_all_but_results(workspace)


def _close_all_but_results(workspace: Workspace) -> None:
    for path in workspace.root.iterdir():
        if path != workspace.all_results:
            close(path)


def _published_outside(workspace: Workspace) -> Iterator[Path]:
    """The tasks' folders that closing the workspace does not close."""
    for campaign in workspace.campaigns():
        ledger = Ledger(workspace.ledger(campaign))
        results = Path(ledger.totals["results_dir"] or workspace.results(campaign))
        if not _lies_inside(results, workspace):
            labels = outputs.folders_in(results) & ledger.records.keys()
            own = labels - outputs.foreign(labels, ledger.records, results, campaign, workspace)
            yield from (results / label for label in own if not (results / label).is_symlink())


def _lies_inside(results: Path, workspace: Workspace) -> bool:
    return results.parent == workspace.all_results and results.resolve().is_relative_to(workspace.root.resolve())


def _write(access: Access, workspace: Workspace) -> None:
    write_file(workspace.access, json.dumps(vars(access)), mode=0o600)
