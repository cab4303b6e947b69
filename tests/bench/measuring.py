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


def against(ours, theirs, unit="s"):
    return f"{ours:.2f} {unit} against {theirs:.2f} {unit}"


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
    """The most that any one of this process's descendants and `others()` has held, in MB."""
    peak, ended = SimpleNamespace(megabytes=0), threading.Event()

    def sample():
        while not ended.wait(every):
            pids = {*descendants(os.getpid()), *others()} - {os.getpid()}
            peak.megabytes = max([peak.megabytes, *map(_peak_megabytes, pids)])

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


def _peak_megabytes(pid):
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return 0
