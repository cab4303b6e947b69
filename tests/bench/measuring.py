"""Times, memory, and a measured line with its target."""

import os
import statistics
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from tests.support import descendants

_PAGE = os.sysconf("SC_PAGE_SIZE")


@dataclass(frozen=True)
class Line:
    title: str
    figure: float
    how: str  # the measurements that it was made from
    least: float = 0
    most: float = float("inf")
    required: bool = False  # a miss fails the run

    @property
    def holds(self):
        return self.least <= self.figure <= self.most

    def __str__(self):
        target = f"at least {self.least:g}" if self.least else f"at most {self.most:g}"
        return f"{'holds' if self.holds else 'MISS '} {self.title}: {self.figure:.4g} ({target}; {self.how})"


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(*works, times=3, before=lambda turn: None):
    """In turn, so that a change in the machine's load falls on each alike. `before` precedes each, and is not timed."""

    def timed(work, turn):
        before(turn)
        return seconds(work)

    rounds = [[timed(work, turn) for work in works] for turn in range(times)]
    return [statistics.median(taken) for taken in zip(*rounds, strict=True)]


@contextmanager
def peak_memory(others=list, every=0.05):
    """The most that this process's descendants and `others()` hold at once, in MB. Shared pages count each time."""
    peak, ended = SimpleNamespace(megabytes=0), threading.Event()

    def sample():
        while not ended.wait(every):
            pids = {*descendants(os.getpid()), *others()} - {os.getpid()}
            peak.megabytes = max(peak.megabytes, sum(map(_resident, pids)) / 1e6)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        ended.set()
        sampler.join()


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def _resident(pid):
    with suppress(OSError):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * _PAGE
    return 0
