"""Running other programs."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .errors import RoostError


def run(*argv: str | Path, purpose: str, env: Mapping[str, str] | None = None) -> str:
    """Return what a command prints. `purpose` completes the sentence "Could not ..."."""
    try:
        done = subprocess.run(
            argv,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise RoostError(f"Could not {purpose}: {error}") from error
    if done.returncode:
        last_lines = "\n".join((done.stderr.strip() or done.stdout.strip()).splitlines()[-8:])
        raise RoostError(f"Could not {purpose}: {Path(argv[0]).name} exited with {done.returncode}.\n{last_lines}")
    return done.stdout


def start(argv: Sequence[str | Path], folder: Path, env: Mapping[str, str], log: Path) -> subprocess.Popen[bytes]:
    """Start a program in a session of its own, with only this environment. What it prints is added to `log`."""
    with log.open("ab") as stream:
        return subprocess.Popen(
            argv, env=env, cwd=folder, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream, start_new_session=True
        )
