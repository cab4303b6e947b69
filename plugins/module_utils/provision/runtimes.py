"""Making sure that the runtimes are there."""

from __future__ import annotations

from collections.abc import Iterable

from ..engines import octave
from ..home import Home
from ..spec.runtimes import Runtime
from .installs import install
from .pythons import make_conda_environment

_OCTAVE = ["octave=10"]


def ensure_runtimes(runtimes: Iterable[Runtime], home: Home, channel: str, *, dry_run: bool) -> list[str]:
    """Inspect every runtime, and install Octave if one needs it. Return what was done."""
    missing = [runtime for runtime in runtimes if octave.find(runtime, home) is None]
    if not missing:
        return []
    if not dry_run:
        install(home.octave, _OCTAVE, lambda folder: make_conda_environment(folder, _OCTAVE, channel))
    return [f"Install Octave from conda-forge in {home.octave}, since none is on PATH"]
