"""Folders in which software is installed for every account to read."""

from __future__ import annotations

import getpass
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from ..commands import run
from ..errors import RoostError


def check_writable(prefix: Path, where: str) -> None:
    folder = _existing(prefix)
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise RoostError(
            f"{where}.prefix: expected a folder that {getpass.getuser()} may write to, found {folder}. "
            "Choose another prefix, or install as root, as Roost does on the hosts of the group roost_storage."
        )


def check_space(prefix: Path, megabytes: int, where: str) -> None:
    free = shutil.disk_usage(_existing(prefix)).free >> 20
    if free < megabytes:
        raise RoostError(
            f"{where}.prefix: expected {megabytes:,} MB free in {prefix} for the zip, its contents and the tree, "
            f"found {free:,} MB. Make room, choose another prefix, or lower runtime_free_space."
        )


def closed_ancestor(folder: Path) -> Path | None:
    """A folder on the way that other accounts may not enter. It is not Roost's to open."""
    parents = (path for path in folder.resolve().parents if os.path.exists(path))
    return next((path for path in parents if not path.stat().st_mode & stat.S_IXOTH), None)


def is_open(tree: Path) -> bool:
    """Judged by the top two levels, since walking a whole tree on a share is slow."""
    paths = [tree, *tree.glob("*"), *tree.glob("*/*")]
    modes = (path.stat().st_mode for path in paths if path.exists())
    return all(mode & stat.S_IROTH and (mode & stat.S_IXOTH or not stat.S_ISDIR(mode)) for mode in modes)


def open_to_all(tree: Path) -> None:
    run("chmod", "-R", "a+rX,go-w", tree.resolve(), purpose=f"make {tree} readable by all")


def remove(folder: Path) -> None:
    """As far as it can be: installers leave read-only folders, and NFS keeps the files that a job holds open."""
    with suppress(RoostError):
        run("chmod", "-R", "u+rwX", folder, purpose=f"remove {folder}")
    shutil.rmtree(folder, ignore_errors=True)


def _existing(path: Path) -> Path:
    return next(candidate for candidate in (path, *path.parents) if os.path.exists(candidate))
