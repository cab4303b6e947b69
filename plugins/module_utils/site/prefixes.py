"""Folders of installed software: an unfinished one is never in use, and a shared one is open to every account."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..commands import account_name, run
from ..disk import digest, lock_beside, locked, make_empty
from ..errors import RoostError


def is_installed(link: Path, contents: object) -> bool:
    return link.exists() and link.resolve() == _tree(link, contents).resolve()


def install(link: Path, contents: object, make: Callable[[Path], None]) -> None:
    """Have `make` fill a folder beside `link`, then point `link` at it and drop what it replaces.

    Environments and patched programs hold their own paths, so it is the link that moves, not the tree.
    `contents` is any JSON value that says what is being made.
    """
    with locked(lock_beside(link)):
        if is_installed(link, contents):
            return
        tree = _tree(link, contents)
        link_to_tree = link.with_name(f".{link.name}.new")
        if not link.exists():
            link.unlink(missing_ok=True)  # a dangling link would make the tree look finished
        make_empty(tree)
        make(tree)
        link_to_tree.unlink(missing_ok=True)
        link_to_tree.symlink_to(tree.name)
        link_to_tree.replace(link)
        for other in link.parent.glob(f"{link.name}-{'[0-9a-f]' * 16}"):
            if other != tree:
                shutil.rmtree(other)


def _tree(link: Path, contents: object) -> Path:
    return link.with_name(f"{link.name}-{digest(contents)}")


def check_writable(prefix: Path, where: str) -> None:
    folder = existing(prefix)
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise RoostError(
            f"{where}.prefix: expected a folder that {account_name()} may write to, found {folder}. "
            "Choose another prefix, or install as root, as Roost does on the hosts of the group roost_storage."
        )


def check_space(prefix: Path, megabytes: int, where: str) -> None:
    free = shutil.disk_usage(existing(prefix)).free >> 20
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


def existing(path: Path) -> Path:
    return next(candidate for candidate in (path, *path.parents) if os.path.exists(candidate))
