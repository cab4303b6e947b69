"""Running other programs."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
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
