"""The folder of an export: it is one project's, and what Roost puts in it is private."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from ..disk import umask, write_file
from ..errors import RoostError
from ..schedulers.choice import workflows
from ..store.layout import Workspace
from ..store.permissions import close

_NOTE = ".roost-workspace"
_FOLDERS = ("apps", "inputs", "jobs")
_MADE_BY_NODES = ("results", "attempts", "replaced")  # under whatever umask the workflow runs with


@contextmanager
def exporting_into(folder: Path, workspace: Workspace, *, dry_run: bool) -> Iterator[None]:
    """A folder that was there keeps its own permissions."""
    noted = (folder / _NOTE).read_text("utf-8") if (folder / _NOTE).exists() else None
    if (folder / workflows.MAIN_FILE).exists() and folder != workspace.export and not _is_of(workspace, folder, noted):
        whose = f"the project in {noted}" if noted else "a project with other apps"
        raise RoostError(
            f"roost_export_dir: expected an empty folder or an export of this project, found that {folder} has the "
            f"export of {whose}. Choose another roost_export_dir, or move that folder away."
        )
    if dry_run:
        yield
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with umask(0o077):
        yield
        if (folder / workflows.MAIN_FILE).exists():
            _close_contents(folder)
            if noted != str(workspace.root):
                write_file(folder / _NOTE, str(workspace.root))


def _is_of(workspace: Workspace, folder: Path, noted: str | None) -> bool:
    """An earlier release's export has no note, and is known by its builds. So is one that was cut short."""
    if noted:
        return Path(noted).resolve() == workspace.root.resolve()
    builds = [path.name for path in folder.glob("apps/*")]
    return not builds or any((workspace.builds / name).exists() for name in builds)


def _close_contents(folder: Path) -> None:
    for name in _MADE_BY_NODES:
        (folder / name).mkdir(exist_ok=True)
    own = [folder / name for name in (*_FOLDERS, *_MADE_BY_NODES)]
    for path in chain(own, *map(folder.glob, workflows.PRIVATE_FILES)):
        close(path)
