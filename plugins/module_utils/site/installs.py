"""Installing a tree of software so that an unfinished one is never in use."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path

from ..disk import digest, lock_beside, locked, make_empty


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
