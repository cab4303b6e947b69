"""Giving stored results the parts of the key that they lack, so that a new part makes nothing run again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from ..disk import digest
from ..model.keys import PARENT_ATTEMPTS, adopted, named_paths
from ..planner.status import TaskStatus
from ..store.ledger import Record
from ..tracking.activity import SLACK
from ..walking import walk


def adoptions(
    standings: Mapping[str, TaskStatus], records: Mapping[str, Record], *, with_links: bool
) -> Iterator[Record]:
    """The records whose keys change. Only a call that looks at the disk anyway does so `with_links`."""
    links = _LinksOfFormat1(records)
    for label, standing in standings.items():
        wanted = standing.key or standing.spec.key
        if (record := records.get(label)) and wanted and record.key != wanted:
            key = links.migrated(record, standing) if with_links and standing.spec.given.links else record.key
            key = adopted(key, wanted)
            if standing.family.state == "waiting" and standing.spec.paths and key != record.key:
                key.setdefault(PARENT_ATTEMPTS, "")  # they are about to run again
            if key != record.key:
                yield replace(record, key=key)


class _LinksOfFormat1:
    """Format 1 has a linked input's sizes and times in the part `inputs`, which now has only its path."""

    def __init__(self, records: Mapping[str, Record]) -> None:
        self._records = records
        self._stamps = cache(self._read_stamps)

    def migrated(self, record: Record, standing: TaskStatus) -> dict[str, str]:
        given, inputs = standing.spec.given, standing.spec.key["inputs"]
        if record.key["inputs"] != inputs and not named_paths(record.key):
            for form in range(2):
                stamps = {name: self._stamps(path)[form] for name, path in given.links.items()}
                if record.key["inputs"] == digest({**given.digests, **stamps}):
                    return {**record.key, "inputs": inputs}
        return record.key

    def _read_stamps(self, path: str) -> tuple[str, str]:
        """As it is, and as it was before the campaign's tasks wrote into it."""
        top = Path(path)
        files = filter(Path.exists, walk(top, litter=()) if top.is_dir() else [top])
        stats = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        began, ended = self._span
        return digest(stats), digest([each for each in stats if not began <= each[2] / 1e9 <= ended])

    @cached_property
    def _span(self) -> tuple[float, float]:
        ran = [(each.started, each.started + (each.seconds or 0)) for each in self._records.values() if each.started]
        began, ended = min((start for start, end in ran), default=0), max((end for start, end in ran), default=0)
        return began - SLACK, ended + SLACK
