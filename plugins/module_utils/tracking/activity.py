"""When tasks ran, by the paths that they name. A file's time of change then tells whether a task may have made it."""

from __future__ import annotations

import math
import os
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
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


@dataclass(eq=False)
class Attempts:
    """Those of some tasks that name one path."""

    campaign: str = ""
    periods: list[Period] = field(default_factory=list)
    earliest_result: float = math.inf  # the first start among each task's latest attempts; 0 if one has not delivered

    def add(self, periods: Sequence[Period]) -> None:
        self.periods += periods
        has_delivered = bool(periods) and periods[-1].quiet is not None
        self.earliest_result = min(self.earliest_result, periods[-1].start if has_delivered else 0)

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
        return self.earliest_result > _at_the_latest(nanoseconds)

    @cached_property
    def _last_start(self) -> float:
        return max((period.start for period in self.periods if period.quiet is not None), default=0)

    @cached_property
    def _last_end(self) -> float:
        return max((period.end or math.inf for period in self.periods), default=0)

    @cached_property
    def _delivered(self) -> _Spans:
        return _Spans((start, end) for start, end, quiet in self.periods if end and quiet is not None)

    @cached_property
    def _writing(self) -> _Spans:
        return _Spans(span for period in self.periods if period.quiet is not None for span in period.writing())

    @cached_property
    def _undelivered(self) -> _Spans:
        return _Spans((start, end) for start, end, quiet in self.periods if end and quiet is None)

    @cached_property
    def _running(self) -> _Spans:
        return _Spans((start, math.inf) for start, end, quiet in self.periods if end is None)


class Activity:
    def __init__(self, attempts: Iterable[tuple[str, str, Sequence[Period]]] = ()) -> None:
        """Each item has a campaign, a path that one of its tasks names, and that task's attempts."""
        self._by_path: dict[str, dict[str, Attempts]] = defaultdict(dict)
        for campaign, path, periods in attempts:
            self._by_path[path].setdefault(campaign, Attempts(campaign)).add(periods)
        self._paths = sorted(self._by_path)
        self._below: dict[str, Attempts] = {}

    def naming(self, path: str) -> list[Attempts]:
        """Of the tasks that name this path or a folder above it, for each campaign and path apart."""
        found: list[Attempts] = []
        while path != "/":
            found += self._by_path[path].values() if path in self._by_path else []
            path = os.path.dirname(path)
        return found

    def below(self, folder: str) -> Attempts:
        """Of all the tasks that name something in this folder."""
        if folder not in self._below:
            first, last = (bisect_left(self._paths, folder.rstrip("/") + sign) for sign in "/0")  # "0" follows "/"
            groups = (group for path in self._paths[first:last] for group in self._by_path[path].values())
            self._below[folder] = Attempts("", [period for group in groups for period in group.periods])
        return self._below[folder]


def _at_the_latest(nanoseconds: int) -> float:
    """Lustre keeps whole seconds."""
    return nanoseconds / 1e9 + (nanoseconds % 10**9 == 0)
