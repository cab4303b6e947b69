"""Comparing a scan with what was last seen, and telling the tasks' own writes from changes of their input.

No file system says who wrote a file, so the time of a change decides. docs/tracking.md gives the rules.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..disk import digest, file_digest
from .activity import Activity, Attempts
from .scan import FILE, FOLDER, Scan, Stat
from .scripts import is_code

LARGEST_READ = 1 << 24  # bytes. A larger file counts by its size and time
MOST_NAMED = 20  # changed files of one path, that are kept for messages
_READ_A_RUN = 1 << 30  # of files that are new, after which the others do too
_DELETED = "deleted"
_READ = "sha256 "
_WHILE_WRITING, _WHILE_QUIET = "writing", "quiet"  # a new file may be written unseen, as through a memory map


class Entry(NamedTuple):
    """One file or folder, as it was last seen."""

    stamp: str  # while this is the same, it is not looked at
    contents: str
    counted: str | None  # what stands for it in the fingerprint: its contents before tasks wrote to it, if any
    inode: int = 0
    suspected: str = ""  # how its last change may have been a task's. A second such change is taken for one
    hidden: bool = False  # with all the others, as when a disk is not mounted

    @property
    def was_read(self) -> bool:
        return self.contents.startswith(_READ)


Entries = dict[str, Entry]


@dataclass
class Comparison:
    entries: Entries
    changed: Scan = field(default_factory=dict)  # by somebody else
    rewritten: list[str] = field(default_factory=list)  # inputs that tasks have altered
    writers: set[str] = field(default_factory=set)  # the campaigns whose tasks may have written here
    rewriters: set[str] = field(default_factory=set)  # and over what tasks had written before
    undecided: bool = False  # some changes may be those of tasks that are still running
    in_use: bool = False  # tasks may have seen a change, so that undoing it must not bring their fingerprint back


class Reader:
    """Says what a file holds, reading only as much in one run as is quick."""

    def __init__(self, allowance: float = _READ_A_RUN) -> None:
        self._left = allowance

    def contents(self, path: str, found: Stat, *, was_read: bool = False) -> str:
        if found.sha256:
            return _READ + found.sha256[:32]
        if found.kind == FILE and found.size <= LARGEST_READ and (was_read or self._left > 0):
            self._left -= found.size
            with suppress(OSError):
                return _READ + file_digest(Path(path))[:32]
        return _unread(found)


def fingerprint(entries: Mapping[str, Entry], generation: int = 0) -> str:
    inputs = {path: entry.counted for path, entry in entries.items() if entry.counted and not entry.hidden}
    return digest([generation, inputs])


def compare(
    known: Entries | None, found: Scan, top: str, activity: Callable[[], Activity], reader: Reader, intact_at: float = 0
) -> Comparison:
    """`known` is None at first sight. The files that were read held at `intact_at`.

    One that was saved again with its old contents may have had others meanwhile, which matters if tasks ran then.
    """
    result, before = Comparison({}), known or {}
    altered: Scan = {}

    def was_in_use(path: str) -> bool:
        return any(attempts.any_ran_after(intact_at) for attempts in activity().naming(path))

    for path, change in _differences(before, found, top, result.entries):
        earlier = before.get(path)
        is_same = earlier is not None and earlier.contents == _as_before(path, change, earlier, top, reader)
        if earlier and is_same and (earlier.stamp.split()[:2] == _stamp(change).split()[:2] or not was_in_use(path)):
            result.entries[path] = earlier._replace(stamp=_stamp(change), inode=change.inode, hidden=False)
        elif earlier and earlier.counted and not earlier.hidden:
            altered[path] = change
        elif known is None and is_code(path):
            _count(path, change, result, top, reader)
        else:
            _attribute_new(path, change, result, top, activity(), reader)
    if altered:
        _attribute_altered(altered, result, top, activity(), reader)
    read = (path for path in result.changed if path in before and path in found and before[path].was_read)
    result.in_use = any(map(was_in_use, read))
    if all(path == top for path in found):
        hidden = {path: entry._replace(hidden=True) for path, entry in before.items() if path not in result.entries}
        result.entries |= hidden
    return result


def came_before_all(changes: Scan, known: Entries, since: float, top: str, activity: Activity) -> bool:
    """Whether every task that names these ran after they were made, as by a parent that names none of them.

    The times of files that were moved or linked into place prove nothing.
    """
    for path, change in changes.items():
        earlier, naming = known.get(path), activity.naming(top)
        is_in_place = not earlier or (earlier.inode == change.inode and earlier.stamp.endswith(f" {change.target}"))
        if not (naming and is_in_place and change.ctime / 1e9 > since):
            return False
        if not all(attempts.all_began_after(change.ctime) for attempts in naming):
            return False
    return True


def are_intact(entries: Mapping[str, Entry]) -> bool:
    """Whether the files that were read still have their sizes and times."""
    try:
        stats = ((os.stat(path), entry) for path, entry in entries.items() if entry.was_read and not entry.hidden)
        return all(entry.stamp.startswith(f"{found.st_size} {found.st_mtime_ns} ") for found, entry in stats)
    except OSError:
        return False


def _differences(known: Entries, found: Scan, top: str, entries: Entries) -> Iterator[tuple[str, Stat]]:
    """What is new, touched or deleted, each with the time of that. `entries` gets what holds until that is settled."""
    arrived: dict[str, int] = {}  # a folder that is moved into place brings files with older times
    for path, now in found.items():
        earlier, since = known.get(path), arrived.get(os.path.dirname(path), 0)
        if now.kind == FOLDER:
            was_moved = earlier.inode != now.inode if earlier else now.ctime != now.mtime
            arrived[path] = max(since, now.ctime if was_moved else 0)
        if now.kind == FOLDER and path != top and not (earlier and earlier.counted):
            entries[path] = Entry("", FOLDER, None, now.inode)  # only its files count
        elif earlier and earlier.stamp == _stamp(now):
            is_as_it_was = not earlier.hidden and (now.kind == FILE or earlier.inode == now.inode)
            entries[path] = earlier if is_as_it_was else earlier._replace(inode=now.inode, hidden=False)
        else:
            if earlier and not earlier.hidden:
                entries[path] = earlier
            yield path, now._replace(ctime=max(now.ctime, since))
    for path in known.keys() - found.keys():
        if (earlier := known[path]).counted and not earlier.hidden:
            entries[path] = earlier
            if earlier.contents != _DELETED:
                yield path, Stat(_DELETED, 0, 0, _folder_changed_at(path, found), 0)


def _attribute_new(path: str, change: Stat, result: Comparison, top: str, activity: Activity, reader: Reader) -> None:
    """For a file that was not there, or was the tasks' own. They write also beside what they name, and by links."""
    makers = naming = activity.naming(path)
    if path != top or all(attempts.all_began_after(change.ctime) for attempts in naming):
        makers = [*naming, activity.below("/" if change.target else os.path.dirname(path))]
    if any(attempts.ended_made(change) for attempts in makers):
        writers = {attempts.campaign for attempts in naming if attempts.ended_made(change)}
        result.writers |= writers
        result.rewriters |= writers if path in result.entries else set()
        result.entries[path] = Entry(_stamp(change), _unread(change), None, change.inode)
    elif any(attempts.running_made(change) for attempts in makers):
        result.undecided = True
    else:
        suspected = _WHILE_QUIET if any(attempts.were_running(change) for attempts in naming) else ""
        _count(path, change, result, top, reader, suspected)


def _attribute_altered(altered: Scan, result: Comparison, top: str, activity: Activity, reader: Reader) -> None:
    """Code that alters its input does so in every task. So the change is not theirs if a later one altered nothing."""
    suspects = {
        path: [each for each in activity.naming(path) if each.delivered_made(change) or each.running_made(change)]
        for path, change in altered.items()
    }
    latest: dict[Attempts, int] = {}
    for path, change in altered.items():
        for attempts in suspects[path]:
            latest[attempts] = max(latest.get(attempts, 0), change.ctime)
    for path, change in altered.items():
        earlier = result.entries[path]
        likely = [each for each in suspects[path] if not each.any_began_after(latest[each])]
        if earlier.contents.startswith(FOLDER):
            likely = []
        elif is_code(path):
            likely = [each for each in likely if earlier.suspected and each.delivered_made(change)]
        elif earlier.suspected:
            likely = suspects[path]
        writers = {each.campaign for each in likely if each.delivered_made(change)}
        if earlier.suspected == _WHILE_QUIET:
            writers |= {each.campaign for each in activity.naming(path) if each.were_running(change)}
        if writers:
            result.entries[path] = earlier._replace(stamp=_stamp(change), contents=_unread(change), inode=change.inode)
            result.rewritten.append(path)
            result.writers |= writers
        elif likely:
            result.undecided = True
        else:
            was_written = any(each.delivered_made(change) for each in suspects[path])
            _count(path, change, result, top, reader, _WHILE_WRITING if was_written else "")


def _count(path: str, now: Stat, result: Comparison, top: str, reader: Reader, suspected: str = "") -> None:
    earlier = result.entries.pop(path, None)
    result.changed[path] = now
    if now.kind != _DELETED:
        was_read = earlier is not None and earlier.was_read
        contents = _with_target(reader.contents(path, now, was_read=was_read), path, now, top)
        result.entries[path] = Entry(_stamp(now), contents, contents, now.inode, suspected)


def _as_before(path: str, now: Stat, earlier: Entry, top: str, reader: Reader) -> str:
    """Its contents, in the form that `earlier` has."""
    if not earlier.was_read or now.kind != FILE:
        return _unread(now)
    return _with_target(reader.contents(path, now, was_read=True), path, now, top)


def _with_target(contents: str, path: str, now: Stat, top: str) -> str:
    return f"{contents} {now.target}" if path == top and now.target and contents.startswith(_READ) else contents


def _unread(found: Stat) -> str:
    facts = (found.size, found.mtime) if found.kind == FILE else ()
    return " ".join(map(str, (found.kind, *facts, found.target))).rstrip()


def _stamp(found: Stat) -> str:
    return f"{found.size} {found.mtime} {found.ctime} {found.target}" if found.kind == FILE else _unread(found)


def _folder_changed_at(path: str, found: Scan) -> int:
    """A deletion shows only in the time of the nearest folder that is left."""
    while (path := os.path.dirname(path)) not in found:
        with suppress(OSError):
            return os.stat(path).st_ctime_ns
    return found[path].ctime
