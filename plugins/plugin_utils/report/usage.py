"""What the tasks used against what they asked for, and the request that would have fitted."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...module_utils.errors import size_text, time_text
from .table import Table

_BARS = 40


@dataclass(frozen=True)
class Usage:
    """One resource. Its chart runs from 0 to `scale`."""

    title: str
    used: Sequence[float]  # by each measured task, in rising order
    requested: float | None
    text: Callable[[float], str]

    @property
    def scale(self) -> float:
        return max(self.used[-1], self.requested or 0) or 1

    def bars(self) -> list[int]:
        """How many tasks fall in each equal part of the scale."""
        edges = [*(bisect_left(self.used, self.scale * edge / _BARS) for edge in range(_BARS)), len(self.used)]
        return [high - low for low, high in zip(edges, edges[1:])]


def usages(table: Table, requested: Mapping[str, Any]) -> list[Usage]:
    return [
        Usage("Peak memory", _measured(table["memory_mb"]), requested.get("memory_mb"), size_text),
        Usage("CPUs kept busy", _busy_cpus(table, 0), requested.get("cpus"), lambda cpus: f"{round(cpus, 2):g}"),
        Usage("Time", _measured(table["seconds"]), requested.get("seconds"), partial(time_text, exact=True)),
    ]


def fitting_request(table: Table, requested: Mapping[str, Any]) -> str | None:
    """A line for roost.yml. Until a task has been verified, nothing shows what the whole work needs."""
    if "verified" not in table["state"]:
        return None
    words = {word for cause in set(table["cause"]) if cause for word in cause.split("_")}

    def needed(measure: str, headroom: float, word: str) -> float:
        """A task stopped at a limit, whose cause has the word in it, needs more than it shows."""
        most = max(filter(None, table[measure]), default=0)
        return float(2 * max(most, requested.get(measure) or 0) if word in words else headroom * most)

    megabytes, seconds = needed("memory_mb", 1.25, "memory"), needed("seconds", 1.5, "time")
    if not megabytes and not seconds:
        return None
    busy = _busy_cpus(table, 1)  # the start-up would dominate a shorter task
    cpus = max(1, math.ceil(busy[len(busy) * 95 // 100] - 0.1)) if busy else requested.get("cpus") or 1
    parts = [f"cpus: {cpus}"]
    if megabytes := megabytes or requested.get("memory_mb") or 0:
        step = 128 if megabytes < 1024 else 512 if megabytes < 8192 else 1024
        parts.append(f"memory: {size_text(math.ceil(megabytes / step) * step)}")
    if seconds := seconds or requested.get("seconds") or 0:
        step = 60 if seconds < 600 else 300 if seconds < 7200 else 3600
        parts.append(f"time: {time_text(math.ceil(seconds / step) * step)}")
    return f"resources: {{{', '.join(parts)}}}"


def _measured(values: Iterable[Any]) -> Sequence[float]:
    return array("d", sorted(value for value in values if value is not None))


def _busy_cpus(table: Table, shortest: float) -> Sequence[float]:
    pairs = zip(table["cpu_seconds"], table["seconds"])
    return _measured(cpu / seconds for cpu, seconds in pairs if cpu is not None and (seconds or 0) > shortest)
