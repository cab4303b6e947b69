"""Giving stored results the parts of the key that they lack, so that a new part makes nothing run again."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from ..disk import digest
from ..model.keys import PARENT_ATTEMPTS, adopted, named_paths
from ..model.records import Record
from ..model.tasks import Dependencies, DesiredTask
from ..planner.transitions import key_of
from ..store.index import CampaignIndex
from ..tasks.specs import SpecMaker
from ..tracking.activity import SLACK
from ..walking import walk


def adopt(record: Record, task: DesiredTask, dependencies: Dependencies, links: LinksOfFormat1 | None) -> Record:
    """The record with its key brought up to date. Only a step that looks at the disk anyway has `links`."""
    desired = key_of(task, dependencies) or task.key
    if not desired or record.key == desired:
        return record
    key = adopted(links.migrated(record, task) if links else record.key, desired)
    if dependencies.state == "waiting" and task.paths and key != record.key:
        key.setdefault(PARENT_ATTEMPTS, "")  # they are about to run again
    return record if key == record.key else replace(record, key=key)


class LinksOfFormat1:
    """Format 1 has a linked input's sizes and times in the part `inputs`, which now has only its path."""

    def __init__(self, index: CampaignIndex, maker: SpecMaker) -> None:
        self._index, self._maker = index, maker
        self._stamps = cache(self._read_stamps)

    def migrated(self, record: Record, task: DesiredTask) -> dict[str, str]:
        inputs = task.key["inputs"]
        if inputs and record.key["inputs"] != inputs and not named_paths(record.key):
            given = self._maker.spec(self._maker.task(task)).given
            for form in range(2) if given.links else ():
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
        records = (row.latest for row in self._index.rows(self._index.every()))
        ran = [(each.started, each.started + (each.seconds or 0)) for each in records if each and each.started]
        began, ended = min((start for start, end in ran), default=0), max((end for start, end in ran), default=0)
        return began - SLACK, ended + SLACK
