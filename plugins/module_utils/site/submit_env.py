"""Roost's own Python environment on the submit host."""

from __future__ import annotations

import re
import shutil

from ..commands import run
from ..errors import RoostError
from ..store.layout import Home
from .prefixes import install, is_installed
from .pythons import make_environment

_LIBRARIES = [
    "numpy>=2,<3",
    "scipy>=1.15,<2",
    "mat-io==1.0.2",  # results/ calls its readers below their public functions
    "pandas<4",  # mat-io sets an option that 4 removes
    "jinja2>=3,<4",
    "openpyxl>=3.1,<4",
    "tree-sitter>=0.25,<0.28",
    "tree-sitter-matlab~=1.3.1",
]
_CLIENTS = {"htcondor": ("HTCondor", "condor_version"), "slurm": ("Slurm", "sbatch")}

Version = tuple[int, int, int]


def htcondor_requirement(pool: Version) -> str:
    """The newest wheel of the pool's series that is not newer than the pool: newer ones can fail to authenticate."""
    major, minor, patch = pool
    if major < 23:
        raise RoostError(f"Expected HTCondor 23 or later, found {major}.{minor}.{patch}.")
    if major == 23:
        return "htcondor==23.10.*"  # the only line of 23 whose htcondor2 bindings are complete
    return f"htcondor>={major}.{min(minor, 1)},<={major}.{minor}.{patch}"


def ensure_submit_env(home: Home, scheduler: str, wheel: str | None, channel: str, *, dry_run: bool) -> list[str]:
    """Make the environment, or remake it if the pool or Roost's needs have changed. Return what was done."""
    title, name = _CLIENTS[scheduler]
    program = shutil.which(name)
    if program is None and dry_run:
        return [f"Make Roost's Python environment in {home.python_env}, once {title} is there"]
    if program is None:
        raise RoostError(
            f"Expected {title} on the submit host, found no {name} on PATH. List an access point or login node in the "
            "group roost_submit, mend roost_scheduler, or set roost_personal_pool: true."
        )
    requirements = [wheel or _bindings(program), *_LIBRARIES] if scheduler == "htcondor" else _LIBRARIES

    if is_installed(home.python_env, requirements) and home.python.exists():
        return []
    if not dry_run:
        if not home.python.exists():
            home.python_env.unlink(missing_ok=True)  # an upgrade of the system can take its Python away
        words = ["--no-compile", *requirements]  # most of scipy and pandas is never imported
        install(home.python_env, requirements, lambda folder: make_environment(folder, words, channel))
    return [f"Make Roost's Python environment in {home.python_env}, with {' '.join(requirements)}"]


def _bindings(condor_version: str) -> str:
    banner = run(condor_version, purpose="ask HTCondor for its version")
    found = re.search(r"\$CondorVersion: (\d+)\.(\d+)\.(\d+)", banner)
    if not found:
        raise RoostError(f"Expected a version from {condor_version}, found {banner!r}.")
    return htcondor_requirement((int(found[1]), int(found[2]), int(found[3])))
