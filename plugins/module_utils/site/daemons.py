"""Finding and ending the processes of a personal pool, which is known by its folder."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..errors import RoostError

MARK = "ROOST_POOL"  # in the environment of every daemon and job of a pool, and of nothing else

_DEAD_WITHIN = 30  # seconds


def refuse_root() -> None:
    if os.getuid() == 0:
        raise RoostError("A personal pool must not run jobs as root. Set roost_run_as to an unprivileged account.")


def processes(folder: Path) -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and belongs(int(name), folder)]


def belongs(pid: int, folder: Path) -> bool:
    try:
        environment = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
    except OSError:  # gone, or somebody else's
        return False
    return os.fsencode(f"{MARK}={folder}") in environment


def kill_all(folder: Path) -> None:
    def kill_the_rest() -> bool:
        left = processes(folder)
        for pid in left:
            send(pid, signal.SIGKILL)
        return not left

    wait(kill_the_rest, _DEAD_WITHIN)
    if left := processes(folder):
        raise RoostError(f"Processes of the personal pool outlived SIGKILL: {left}. Is a disk that they use stuck?")


def send(pid: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def wait(done: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not done() and time.monotonic() < deadline:
        time.sleep(0.2)
