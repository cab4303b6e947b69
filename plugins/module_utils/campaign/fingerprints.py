"""Looking once a run at the paths that a project names, and putting their fingerprints into its tasks' keys."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from ..disk import digest
from ..errors import counted, listing
from ..home import Workspace
from ..results.problems import Problem
from ..schedulers.base import Job, JobState, batch_of
from ..shipping import Shipment
from ..tracking.activity import Activity, Period
from ..tracking.changes import (
    MOST_NAMED,
    Comparison,
    Entries,
    Entry,
    Reader,
    are_intact,
    compare,
    fingerprint,
    has_output,
)
from ..tracking.scan import DANGLING, FOLDER, LINKED, Scan, Tracked
from . import periods
from .keys import named_paths
from .ledger import Ledger, State, store, stored
from .provenance import ORIGIN_FILE
from .wanted import Wanted, with_fingerprints

_FILE = "files.json"


class _Seen(NamedTuple):
    """One path, as it is stored."""

    entries: Entries
    changed: list[str]  # the files of its latest change
    intact_at: float
    generation: int  # counts the changes that tasks may have seen under an earlier fingerprint


@dataclass
class Look:
    campaigns: list[Wanted]
    notices: dict[str, list[Problem]] = field(default_factory=dict)
    undecided: bool = False  # until the jobs that are running have delivered


def look(
    campaigns: Sequence[Wanted],
    ledgers: Mapping[str, Ledger],
    jobs: Mapping[str, Job],
    workspace: Workspace,
    *,
    dry_run: bool,
) -> Look:
    """The caller has the lock, and has collected the jobs that have ended."""
    if not campaigns:
        return Look([])
    named = {wanted.campaign.name: wanted.tracked for wanted in campaigns}
    shipment = campaigns[0].wish.shipment
    seen = shipment.listing.setdefault("tracked", {})
    known = _read(workspace) if any(named.values()) else {}
    activity = cache(lambda: Activity(_attempts(ledgers, jobs, workspace)))
    reader, results, news, now = Reader(), {}, {}, time.time()
    for name, tracked in {name: each for paths in named.values() for name, each in paths.items()}.items():
        earlier, found = known.get(name), shipment.scan(tracked)
        if found is not None:
            entries, intact_at = (earlier.entries, earlier.intact_at) if earlier else (None, 0)
            own_reader = Reader(0) if tracked.kind == LINKED else reader
            result = compare(entries, found, tracked.top, activity, own_reader, intact_at)
        elif earlier:
            result = Comparison(earlier.entries)
        else:
            continue
        if earlier is None:
            news[name] = _Seen(result.entries, [], now, 0)
        elif result.entries != earlier.entries:
            changed = sorted(result.changed)[:MOST_NAMED] or earlier.changed
            since = earlier.intact_at if result.undecided else now
            news[name] = _Seen(result.entries, changed, since, earlier.generation + result.in_use)
        results[name], seen[name] = result, _summary(tracked, found, news.get(name) or known[name], result.undecided)
    if news and not dry_run:
        _write({**known, **news}, workspace)
    notices = {campaign: list(_notices(paths, results)) for campaign, paths in named.items()}
    undecided = any(result.undecided for result in results.values())
    return Look([with_fingerprints(wanted) for wanted in campaigns], notices, undecided)


def are_as_seen(seen: Mapping[str, Mapping[str, Any]], shipment: Shipment) -> bool:
    """Whether no file has been touched since the run that stored these."""
    for each in seen.values():
        path, without, kind = each["of"]
        found = shipment.scan(Tracked(path, tuple(without), kind))
        if found is not None and digest(found) != each["scan"]:
            return False
    return True


def confirm(wanted: Wanted, workspace: Workspace) -> None:
    """As a campaign's work ends, note which paths are still as they were. A later `touch` there is then no change."""
    if names := wanted.tracked.keys():
        known, now = _read(workspace), time.time()
        read = (name for name in names & known.keys() if any(each.was_read for each in known[name].entries.values()))
        if news := {name: known[name]._replace(intact_at=now) for name in read if are_intact(known[name].entries)}:
            _write({**known, **news}, workspace)


def has_seen_files(workspace: Workspace, name: str) -> bool:
    known = _read(workspace).get(name)
    return known is not None and any(not entry.contents.startswith(FOLDER) for entry in known.entries.values())


def _summary(tracked: Tracked, found: Scan | None, known: _Seen, undecided: bool) -> dict[str, Any]:
    """What the run's later calls and the follower need to know of a path."""
    return {
        "of": tracked,
        "scan": None if undecided else digest(found),
        "fingerprint": fingerprint(known.entries, known.generation),
        "changed": known.changed,
        "has_output": has_output(known.entries),
        "dangling": next((path for path, each in (found or {}).items() if each.kind == DANGLING), None),
    }


def _read(workspace: Workspace) -> dict[str, _Seen]:
    with suppress(FileNotFoundError), stored(workspace.tracked / _FILE) as contents:
        return {
            name: _Seen({path: Entry(*entry) for path, entry in entries.items()}, *rest)
            for name, (entries, *rest) in contents["paths"].items()
        }
    return {}


def _write(known: Mapping[str, _Seen], workspace: Workspace) -> None:
    store(workspace.tracked / _FILE, {"paths": known})


def _attempts(
    ledgers: Mapping[str, Ledger], jobs: Mapping[str, Job], workspace: Workspace
) -> Iterator[tuple[str, str, list[Period]]]:
    """Of every campaign, since one that this run leaves out may write to the same folder."""

    @cache
    def submitted_at(tag: str) -> float:
        with suppress(OSError):
            return (workspace.batches / tag / ORIGIN_FILE).stat().st_mtime
        return time.time()

    for name in workspace.campaigns():
        for record in (ledgers.get(name) or Ledger(workspace.ledger(name))).records.values():
            if not (paths := named_paths(record.key)):
                continue
            ran = periods.of(record)
            if record.state is State.QUEUED and (job := jobs.get(record.job)):
                ran = periods.of(record if job.state is JobState.HELD else periods.as_observed(record, job))
            elif record.state is State.QUEUED and workspace.delivery(record.job).exists():  # and is not collected
                ran.append(Period(submitted_at(batch_of(record.job))))
            for path in paths:
                yield name, path, ran


def _notices(paths: Mapping[str, Tracked], results: Mapping[str, Comparison]) -> Iterator[Problem]:
    if files := sorted({path for name in paths.keys() & results.keys() for path in results[name].rewritten}):
        inputs = counted(len(files), "input")
        yield Problem("input_rewritten", f"Its tasks have altered {inputs} in place: {listing(files, 3)}")
