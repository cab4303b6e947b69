"""The engine `octave`: finding an installation, and launching an app on it."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..commands import run
from ..errors import RoostError
from ..spec.runtimes import Runtime
from ..store.layout import Home

OPTIONS = ["--no-window-system", "--no-history", "--no-init-file", "--quiet"]
# As in MATLAB, `save` writes a MAT-file unless told otherwise, and a killed task dumps no workspace.
_PROGRAM = (
    "save_default_options('-v7'); crash_dumps_octave_core(false); warning('off', 'Octave:shadowed-function');"
    "addpath([getenv('ROOST_APP') '/roost_worker']); roost_dispatch();"
)


@dataclass(frozen=True)
class Octave:
    program: Path
    version: str

    @property
    def release(self) -> str:
        """The part of the version on which results may depend."""
        return self.version.split(".")[0]

    @property
    def command(self) -> list[str]:
        """What a job runs. The wrapper sets the variables that it reads."""
        return [str(self.program), *OPTIONS, "--eval", _PROGRAM]

    @property
    def environment(self) -> dict[str, str]:
        """Outside an activated environment, conda's build must be told where it is."""
        root = self.program.resolve().parent.parent
        return {"OCTAVE_HOME": str(root)} if (root / "conda-meta").is_dir() else {}


def find(runtime: Runtime, home: Home) -> Octave | None:
    """Look in the runtime's `root` or `prefix`; without either, for Roost's own copy and then on PATH.

    Roost's copy comes first so that an Octave which appears on PATH later does not outdate the results.
    """
    if runtime.folder:
        program = shutil.which(runtime.folder / "bin/octave")
    else:
        program = shutil.which(home.octave / "bin/octave") or shutil.which("octave")
    if program is None and runtime.root:
        raise RoostError(f"roost_runtimes.{runtime.name}.root: found no bin/octave in {runtime.root}.")
    if program is None:
        return None
    banner = run(program, "--version", purpose=f"start {program}, the runtime {runtime.name!r}")
    version = re.search(r"version (\d+\.\d+\.\d+)", banner)
    if not version:
        raise RoostError(f"Expected a version of Octave from {program}, found {banner[:80]!r}.")
    return Octave(Path(program).absolute(), version[1])
