"""Answering a run that has nothing to do from a note of the last one, at the cost of one `stat` an output.

The note holds for as long as all that the answer was made from is the same: the settings, every file that they name,
the runtimes, Roost's own code, the ledgers and the results. It is a cache, and deleting it loses nothing. Its lines are
read only as far as they are needed: what is quick to compare, the outputs and summaries, and each campaign's rows.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..disk import digest, locked, replacing
from ..errors import RoostError
from ..planner.status import TaskStatus
from ..spec.campaigns import Campaign
from ..store.layout import Home, Workspace
from ..store.manifest import FileManifest
from ..store.orders import ProjectSnapshot
from ..tasks.column_types import hold_columns
from ..tasks.inputs import template_texts
from ..tasks.resolve import resolve_without_tasks
from . import follower
from .campaign import CampaignReconciler
from .fingerprints import are_as_seen
from .outlook import ledger_stamp
from .step import Progress
from .summary import apart_from_the_run, edition

# Neither time nor a change in the pool gives these another attempt.
_OWN_FAULTS = (
    *("error", "undefined_function", "unsavable_value", "exit_status"),
    *("missing_output", "wrong_result", "forbidden_output", "variable_not_saved"),
)
_READ_FOR_A_TASK = {"files": FileManifest.file, "data": FileManifest.data, "links": FileManifest.link}


def keep(progress: Progress, outcome: Mapping[str, Any], home: Home, workspace: Workspace) -> None:
    """Note the whole outcome of a step, if it has left nothing to do."""
    courses = progress.courses.values()
    snapshots = {id(course.resolved.snapshot): course.resolved.snapshot for course in courses}
    if len(snapshots) != 1 or not all(map(_is_settled, courses)):
        return
    (snapshot,) = snapshots.values()
    summaries = {name: apart_from_the_run(summary) for name, summary in outcome["campaigns"].items()}
    head = {
        "campaigns": sorted(progress.courses),
        "ledgers": progress.outlook.ledgers,
        "settings": _digest(snapshot.variables),
        "listing": _listing_digest(snapshot.manifest),
        "unqualified": {course.name: course.resolved.unqualified for course in courses},
    }
    body = {
        "read": _read_here(snapshot.manifest),
        "tracked": snapshot.manifest.listing["tracked"],
        "outputs": [_outputs(course) for course in courses],
        "editions": {name: edition(summaries[name], rows) for name, rows in outcome["rows"].items()},
        "outcome": {**outcome, "campaigns": summaries, "rows": dict.fromkeys(summaries)},
    }
    with suppress(OSError), replacing(home.settled(workspace), 0o600) as stream:
        for line in (head, body, *outcome["rows"].values()):
            stream.writelines((json.dumps(line).encode(), b"\n"))


def recall(
    snapshot: ProjectSnapshot,
    campaigns: Sequence[Campaign],
    reported: Mapping[str, str],
    home: Home,
    workspace: Workspace,
    patience: float,
) -> dict[str, Any] | None:
    """The outcome that a step would give, if the note still holds. What cannot be read is left for the step to tell.

    A campaign has no rows in it if `reported` names their edition.
    """
    with suppress(OSError, ValueError, KeyError, RoostError), home.settled(workspace).open("rb") as stream:
        head = json.loads(stream.readline())
        names = sorted(campaign.name for campaign in campaigns)
        if (head["campaigns"], head["settings"]) != (names, _digest(snapshot.variables)):
            return None
        with locked(workspace.lock, read_only=True, patience=patience):
            if follower.appointed(workspace) or head["ledgers"] != ledger_stamp(workspace, workspace.campaigns()):
                return None
            body = json.loads(stream.readline())
            if (
                _wants_the_same(snapshot, campaigns, head, body["read"], home, workspace)
                and are_as_seen(body["tracked"], snapshot.manifest)
                and all(_are_intact(**outputs) for outputs in body["outputs"])
            ):
                outdated = {name for name, noted in body["editions"].items() if reported.get(name) != noted}
                lines = {name: stream.readline() for name in body["editions"]} if outdated else {}
                body["outcome"]["rows"] |= {name: json.loads(lines[name]) for name in outdated}
                return dict(body["outcome"])
    return None


def _is_settled(course: CampaignReconciler) -> bool:
    blame = course.plan.blame
    at_rest = not (course.order.open or course.ledger.queued() or blame.bad or blame.elsewhere)
    return at_rest and all(map(_is_final, course.standings.values()))


def _is_final(standing: TaskStatus) -> bool:
    if standing.state == "failed":
        return standing.record is not None and standing.record.cause in _OWN_FAULTS
    return standing.state in ("verified", "excluded", "blocked") and not standing.is_stale


def _wants_the_same(
    snapshot: ProjectSnapshot,
    campaigns: Iterable[Campaign],
    head: Mapping[str, Any],
    read: Mapping[str, Collection[str]],
    home: Home,
    workspace: Workspace,
) -> bool:
    """Read again all that `want` read. If that ever reads more, the listings differ, and the note never holds."""
    again = ProjectSnapshot(snapshot.variables, snapshot.manifest.copy())
    for campaign in campaigns:
        if (
            resolve_without_tasks(again, campaign.name, home, workspace).unqualified
            != head["unqualified"][campaign.name]
        ):
            return False
        hold_columns(again, campaign.name, workspace)
        template_texts(campaign, again.manifest)
    for kind, names in read.items():
        for name in names:
            _READ_FOR_A_TASK[kind](again.manifest, name, "")
    return bool(_listing_digest(again.manifest) == head["listing"])


def _read_here(manifest: FileManifest) -> dict[str, list[str]]:
    return {kind: list(filter(os.path.isabs, manifest.listing.get(kind, ()))) for kind in _READ_FOR_A_TASK}


def _listing_digest(manifest: FileManifest) -> str:
    kinds = sorted(kind for kind, known in manifest.listing.items() if known and kind != "tracked")
    return _digest([[kind, sorted(manifest.listing[kind].items())] for kind in kinds])


def _digest(value: object) -> str:
    """The order of a mapping counts, since labels are made in it."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _outputs(course: CampaignReconciler) -> dict[str, Any]:
    """The results as the ledger has them, which a step has found or left on the disk."""
    verified = {label: each.record for label, each in course.standings.items() if each.state == "verified"}
    files = [(label, *file) for label, record in verified.items() if record for file in (record.files or {}).items()]
    results = course.resolved.results
    return {
        "results": str(results),
        "folders": digest(sorted({*verified, *(set(os.listdir(results)) - course.ledger.records.keys())})),
        "paths": [f"{label}/{name}" for label, name, facts in files],
        "stats": digest([facts[:2] for label, name, facts in files]),
    }


def _are_intact(results: str, folders: str, paths: Iterable[str], stats: str) -> bool:
    if digest(sorted(os.listdir(results))) != folders:
        return False
    found = (os.stat(f"{results}/{path}") for path in paths)
    return digest([(stat.st_size, stat.st_mtime_ns) for stat in found]) == stats
