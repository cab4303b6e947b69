"""Running a command that a dead file server could block for ever."""

from __future__ import annotations

import os
import signal
import subprocess


class NoAnswerError(Exception):
    """The command had not ended at its deadline."""


def run_within(seconds: float, *argv: str) -> subprocess.CompletedProcess[str]:
    child = subprocess.Popen(  # pylint: disable=consider-using-with  # leaving `with` would wait for the child
        argv,
        env={**os.environ, "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="surrogateescape",
        start_new_session=True,
    )
    try:
        output, errors = child.communicate(timeout=seconds)
    except subprocess.TimeoutExpired as error:
        # The whole group, since mount works through a helper. Not every file system lets a waiting process die.
        os.killpg(child.pid, signal.SIGKILL)
        raise NoAnswerError from error
    return subprocess.CompletedProcess(argv, child.returncode, output, errors.strip())
