"""When tasks ran, by the paths that they name. A file's time of change then tells whether a task may have made it."""

from __future__ import annotations

import math
import os
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from typing import NamedTuple

from .scan import DANGLING, FILE, FOLDER, Stat

SLACK = 0.1  # seconds by which a worker's clock and a file server's may differ


class Period(NamedTuple):
    """One attempt, in seconds since 1970."""

    start: float
    end: float | None = None  # None while it is under way
    quiet: Sequence[Sequence[float]] | None = None  # when it wrote to no file; None if it did not deliver

    def writing(self) -> Iterator[tuple[float, float]]:
        edges = [self.start, *(edge for pause in self.quiet or () for edge in pause), self.end or math.inf]
        return zip(edges[::2], edges[1::2])


class _Spans:
    def __init__(self, spans: Iterable[tuple[float, float]]) -> None:
        ordered = sorted(spans)
        self._starts = [start - SLACK for start, end in ordered]
        # The latest so far, so that one search will do.
        self._ends = list(accumulate((end + SLACK for start, end in ordered), max))

    def __contains__(self, nanoseconds: int) -> bool:
        index = bisect_right(self._starts, _at_the_latest(nanoseconds))
        return index > 0 and nanoseconds / 1e9 <= self._ends[index - 1]


class Attempts:
    """Those of some tasks that name one path."""

    def __init__(self, campaign: str, tasks: Sequence[Sequence[Period]]) -> None:
        self.campaign, periods = campaign, list(chain.from_iterable(tasks))
        delivered = [period for period in periods if period.quiet is not None]
        self._delivered = _Spans((start, end) for start, end, quiet in delivered if end)
        self._writing = _Spans(span for period in delivered for span in period.writing())
        self._undelivered = _Spans((start, end) for start, end, quiet in periods if end and quiet is None)
        self._running = _Spans((start, math.inf) for start, end, quiet in periods if end is None)
        self._last_start = max((period.start for period in delivered), default=0)
        self._last_end = max((period.end or math.inf for period in periods), default=0)
        # The first start among each task's latest attempts, and 0 if one of those has not delivered.
        starts = (own[-1].start if own and own[-1].quiet is not None else 0 for own in tasks)
        self._earliest_result = min(starts, default=math.inf)

    def were_running(self, change: Stat) -> bool:
        """Of those that delivered."""
        return change.ctime in self._delivered

    def delivered_made(self, change: Stat) -> bool:
        """Whether one that delivered may have made this."""
        if not self.were_running(change):
            return False
        needs_no_write = change.kind in (FOLDER, DANGLING) or (change.kind == FILE and not change.size)
        return needs_no_write or change.ctime in self._writing or change.mtime in self._writing

    def ended_made(self, change: Stat) -> bool:
        return change.ctime in self._undelivered or self.delivered_made(change)

    def running_made(self, change: Stat) -> bool:
        return change.ctime in self._running

    def any_began_after(self, nanoseconds: int) -> bool:
        """Of those that delivered."""
        return self._last_start > _at_the_latest(nanoseconds) + SLACK

    def any_ran_after(self, seconds: float) -> bool:
        return self._last_end > seconds

    def all_began_after(self, nanoseconds: int) -> bool:
        return self._earliest_result > _at_the_latest(nanoseconds)


class Activity:
    def __init__(self, attempts: Iterable[tuple[str, str, Sequence[Period]]] = ()) -> None:
        """Each item has a campaign, a path that one of its tasks names, and that task's attempts."""
        self._tasks: dict[str, dict[str, list[Sequence[Period]]]] = defaultdict(dict)  # by path and campaign
        for campaign, path, periods in attempts:
            self._tasks[path].setdefault(campaign, []).append(periods)
        self._paths = sorted(self._tasks)
        self._at = cache(lambda path: [Attempts(*each) for each in self._tasks[path].items()])
        self.below = cache(self._below)

    def naming(self, path: str) -> list[Attempts]:
        """Of the tasks that name this path or a folder above it, for each campaign and path apart."""
        found: list[Attempts] = []
        while path != "/":
            found += self._at(path) if path in self._tasks else []
            path = os.path.dirname(path)
        return found

    def _below(self, folder: str) -> Attempts:
        """Of all the tasks that name something in this folder."""
        first, last = (bisect_left(self._paths, folder.rstrip("/") + sign) for sign in "/0")  # "0" follows "/"
        return Attempts("", [own for path in self._paths[first:last] for own in chain(*self._tasks[path].values())])


def _at_the_latest(nanoseconds: int) -> float:
    """Lustre keeps whole seconds."""
    return nanoseconds / 1e9 + (nanoseconds % 10**9 == 0)
