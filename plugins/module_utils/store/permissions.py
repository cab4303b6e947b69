"""Closing files to other accounts, and opening them to one group."""

from __future__ import annotations

import grp
import os
import stat
from contextlib import suppress
from pathlib import Path

from ..commands import account_name
from ..errors import RoostError, listing

_OF_OTHERS = 0o077


def is_open(path: Path) -> bool:
    """Whether any other account has a right to it."""
    try:
        return bool(path.stat().st_mode & _OF_OTHERS)
    except FileNotFoundError:
        return False


def is_own(path: Path) -> bool:
    """Whether this account may set its permissions."""
    return os.geteuid() in (0, path.stat().st_uid)


def close(path: Path) -> None:
    """Closing a folder closes all that is in it. A link, or another account's file, is somebody's own, and is left."""
    with suppress(FileNotFoundError):
        mode = path.lstat().st_mode
        if mode & _OF_OTHERS and not stat.S_ISLNK(mode) and is_own(path):
            path.chmod(stat.S_IMODE(mode) & ~_OF_OTHERS)


def make_private(folder: Path) -> None:
    """Make one of Roost's own folders, or close it. The folders above it get the usual permissions."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    close(folder.resolve())


def grant(path: str | Path, group: int, rights: int) -> None:
    """Give the group these rights, and other accounts none. Another account's file is left."""
    found = os.stat(path)
    if os.geteuid() not in (0, found.st_uid):
        return
    mode = stat.S_IMODE(found.st_mode) & ~_OF_OTHERS
    if found.st_gid != group:
        os.chmod(path, mode)  # so that the earlier group never has them
        os.chown(path, -1, group)
    if found.st_gid != group or stat.S_IMODE(found.st_mode) != mode | rights:
        os.chmod(path, mode | rights)


def let_read(folder: str | Path, group: int) -> None:
    """Let the group read a folder and all that is in it. Links are not followed."""
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            let_read(entry.path, group)
        elif entry.is_file(follow_symlinks=False):
            grant(entry.path, group, stat.S_IRGRP)
    grant(folder, group, stat.S_IRGRP | stat.S_IXGRP)


def closed_above(folder: Path, group: int) -> Path | None:
    """The highest folder above this one that the group cannot enter."""
    for above in filter(os.path.isdir, reversed(folder.resolve().parents)):
        found = above.stat()
        if not found.st_mode & (stat.S_IXGRP if found.st_gid == group else stat.S_IXOTH):
            return above
    return None


def own_group(name: str, where: str) -> int:
    """The id of a group to which this account can give its files."""
    own = {os.getegid(), *os.getgroups()}
    try:
        group = grp.getgrgid(int(name)).gr_gid if name.isdecimal() else grp.getgrnam(name).gr_gid
    except (KeyError, ValueError, OverflowError):
        group = None
    if group is not None and (group in own or os.geteuid() == 0):
        return group
    account, names = account_name(), listing(sorted(map(group_name, own)))
    found = "no group" if group is None else f"that {account} is not in"
    raise RoostError(
        f"{where}: expected one of the groups of {account} on the submit host ({names}), "
        f"found {found} {name!r}. Choose one of those, or have {account} added to it and log in again."
    )


def group_name(group: int) -> str:
    with suppress(KeyError):
        return grp.getgrgid(group).gr_name
    return str(group)
