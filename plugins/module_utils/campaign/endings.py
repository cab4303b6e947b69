"""Reading from a job's marks and logs how one of its tasks ended."""

from __future__ import annotations

import os
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..disk import tail
from ..engines.compiled import uncaught_error
from ..errors import time_text
from ..results.messages import recognise, without_licence_number
from ..results.problems import Problem
from .delivery import Marks

_LONGEST_DETAIL = 2000  # bytes of a task's own words
_SEARCHED = 65536  # bytes at the end of each log
_LARGEST_FIGURE = 1e11  # of seconds or kilobytes
_SIGNALLED = 128  # a shell adds this to the number of the signal

Events = Mapping[str, Sequence[str]]


def usage(events: Events) -> dict[str, Any]:
    """When the task started, and what it used."""
    started = _figure(events, "start", 0)
    ended = _figure(events, "done", 0) or _figure(events, "exit", 1)
    cpu = _figure(events, "done", 1)
    if "cpu" in events:
        cpu = round((_figure(events, "cpu", 0) or 0) + (_figure(events, "cpu", 1) or 0), 3)
    kilobytes = max(_figure(events, "done", 2) or 0, _figure(events, "memory", 0) or 0)
    return {
        "started": started,
        "seconds": round(max(ended - started, 0), 3) if started and ended else None,
        "cpu_seconds": cpu,
        "memory_mb": round(kilobytes / 1024) or None,
    }


def fault(marks: Marks, slot: int, job_folder: Path, time_limit: int | None) -> Problem | None:
    """None if the task ended well. Whether it left the right outputs is for the judge."""
    events, logs = marks[str(slot)], job_folder / str(slot)
    worker = " ".join(marks["job"].get("worker", ["the worker"]))
    if "unprepared" in events:
        return Problem("input_transfer", f"Its inputs could not be laid out on {worker}{_last_words(logs)}")
    if "start" not in events:
        return _not_started(marks["job"], job_folder, worker)
    if "overran" in events and ("exit" in events or "done" not in events):
        return Problem("time_limit", f"Stopped at its time limit of {time_text(time_limit or 0)}")
    own = _own_fault(events, logs)
    if own is None:
        unpacked = f"Its outputs could not all be read on {worker}: {_head(logs / 'unpacked.txt')}"
        return Problem("missing_output", unpacked, "unpacked") if "unpacked" in events else None
    if known := recognise(own.detail):
        return Problem(known.cause, without_licence_number(own.detail), known.kind)
    if known := recognise(_printed(logs)):
        return Problem(known.cause, without_licence_number(f"{known.detail} ({own.detail})"), known.kind)
    return own


def _own_fault(events: Events, logs: Path) -> Problem | None:
    if (logs / "error.txt").exists():
        # The dispatcher records where, the identifier and the message, the first two on a line each.
        where, identifier, message = [*_head(logs / "error.txt").split("\n", 2), "", ""][:3]
        notes = ", ".join(note for note in (identifier, where) if note)
        return Problem("error", f"{message.strip()} ({notes})" if notes else message.strip(), notes)
    # Once the entry has returned, a runtime that crashes as it exits has cost the task nothing.
    if "done" in events or not (status := int(_figure(events, "exit", 0) or 0)):
        return None
    if error := uncaught_error(status, tail(logs / "stderr.txt", _LONGEST_DETAIL)):
        message, identifier = error
        return Problem("error", f"{message} ({identifier})" if identifier else message, identifier)
    if status - _SIGNALLED in set(signal.Signals):
        name = signal.Signals(status - _SIGNALLED).name
        return Problem("signal", f"Ended by {name}{_last_words(logs)}", name)
    return Problem("exit_status", f"Exited with status {status}{_last_words(logs)}", str(status))


def _not_started(events: Events, job_folder: Path, worker: str) -> Problem:
    at_fault = job_folder / str(int(_figure(events, "no_start", 1) or 0))
    logs = at_fault if at_fault.exists() else job_folder / "0"
    if "no_program" in events:
        return Problem("runtime_missing", f"The program is not on {worker}{_last_words(logs)}")
    if "no_modules" in events:
        return Problem("module_missing", f"Its modules could not be loaded on {worker}{_last_words(logs)}")
    if "altered_input" in events:
        return Problem("input_transfer", "An input, or a parent's result, was altered while the job waited")
    if known := recognise(_printed(logs)):
        return Problem(known.cause, f"On {worker}: {known.detail}", known.kind)
    what = "The app could not be unpacked" if "no_app" in events else "The runtime did not start"
    return Problem("no_start", f"{what} on {worker}{_last_words(logs)}")


def first_line_matching(patterns: Sequence[re.Pattern[str]], logs: str) -> tuple[str, str] | None:
    """The first of these patterns that a task printed, and the line."""
    for log in (f"{logs}/stdout.txt", f"{logs}/stderr.txt"):
        with suppress(FileNotFoundError):
            if os.path.getsize(log):
                with open(log, encoding="utf-8", errors="replace") as stream:
                    for line in iter(lambda: stream.readline(_SEARCHED), ""):
                        if found := next((pattern for pattern in patterns if pattern.search(line)), None):
                            return found.pattern, line.strip()[:_LONGEST_DETAIL]
    return None


def _figure(events: Events, event: str, index: int) -> float | None:
    try:
        figure = float(events[event][index].replace(",", "."))
    except (LookupError, ValueError):
        return None
    return figure if 0 <= figure < _LARGEST_FIGURE else None


def _printed(logs: Path) -> str:
    return tail(logs / "stdout.txt", _SEARCHED) + "\n" + tail(logs / "stderr.txt", _SEARCHED)


def _last_words(logs: Path) -> str:
    printed = "\n".join(tail(logs / "stderr.txt", _LONGEST_DETAIL).strip().splitlines()[-3:])
    return f". It printed: {printed}" if printed else ""


def _head(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as stream:
        return stream.read(_LONGEST_DETAIL).decode(errors="replace").rstrip()
