"""Showing a run's progress: a live line on a terminal, and a plain one now and then in a log."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Collection

from ansible.utils.display import Display

from .console import Summary, printable, progress_line

_LOG_EVERY = 30.0  # seconds
_COUNTS = ("verified", "running", "idle", "failed")

# ansible-runner, and so AWX, gives Ansible a terminal that nobody watches. What is printed there becomes an event.
_UNDER_RUNNER = "AWX_ISOLATED_DATA_DIR" in os.environ
# Ansible loads an action plugin in its main process, and runs it in a child that has no terminal.
_ON_A_TERMINAL = sys.stdout.isatty() and not _UNDER_RUNNER
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(line_buffering=True)  # or a log would get the lines only when the play ends


class ProgressDisplay:
    refresh_seconds = 2.0 if _ON_A_TERMINAL else 10.0

    def __init__(self, display: Display) -> None:
        self._display = display
        self._last_logged = time.monotonic()
        self._told: set[tuple[str, str]] = set()
        self._is_live = False
        self._counts: list[int] = []

    def show(self, summaries: Collection[Summary]) -> None:
        self.tell_notices(summaries)
        lines = [progress_line(summary) for summary in summaries if summary["pending"]]
        earlier, self._counts = self._counts, [summary[key] for summary in summaries for key in _COUNTS]
        if _ON_A_TERMINAL:
            self._overwrite(" | ".join(lines)[: (self._display.columns or 80) - 1])
        elif time.monotonic() - self._last_logged > _LOG_EVERY or (_UNDER_RUNNER and self._counts != earlier):
            self._last_logged = time.monotonic()
            self._display.display("\n".join(lines))

    def tell_notices(self, summaries: Collection[Summary]) -> None:
        """Each cause is told once, when it appears."""
        for summary in summaries:
            for notice in summary["notices"]:
                if (topic := (summary["campaign"], notice["cause"])) not in self._told:
                    self._told.add(topic)
                    self.clear()
                    self._display.display(printable(f"{summary['campaign']}: {notice['detail']}. {notice['remedy']}"))

    def clear(self) -> None:
        if self._is_live:
            self._overwrite("")

    def _overwrite(self, text: str) -> None:
        self._is_live = bool(text)
        self._display.display(f"\r\x1b[K{text}", newline=False, screen_only=True)
