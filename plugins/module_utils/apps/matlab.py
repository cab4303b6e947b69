"""Starting MathWorks' programs: full MATLAB through -batch, and what a compiled app shares with it."""

from pathlib import Path

from ..errors import RoostError
from .installations import Installation

FIRST_WITH_BATCH = "R2019a"
PRIVATE_FOLDERS = ("MCR_CACHE_ROOT", "MATLAB_PREFDIR")

# Paths arrive in the environment, so that no statement holds a user's text.
DISPATCH = (
    "warning('off', 'MATLAB:dispatcher:nameConflict'); addpath([getenv('ROOST_APP') '/roost_worker']); "
    "roost_dispatch();"
)


def batch(root: Path, statement: str, *options: str) -> list[str]:
    return [str(root / "bin/matlab"), "-nodisplay", *options, "-batch", statement]


def environment(cpus: int) -> dict[str, str]:
    """With one CPU the threads are fixed from the start, and setting their number would be an error."""
    shell = {"MATLAB_SHELL": "/bin/sh"}  # for `system`, which would otherwise use the account's login shell
    return {**shell, "ROOST_THREADS": str(cpus)} if cpus > 1 else shell


def check_batch(installed: Installation, where: str) -> None:
    if (installed.release or "") < FIRST_WITH_BATCH:
        raise RoostError(
            f"{where}: expected MATLAB {FIRST_WITH_BATCH} or later, which has -batch, found {installed.title} in "
            f"{installed.root}. With an older release, compile the app yourself and give it as `binary`."
        )
