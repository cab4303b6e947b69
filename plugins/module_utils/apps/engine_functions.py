"""The names of an engine's own functions. Each says whether a file at the end of the path would still hide it."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from ..commands import run
from ..disk import digest, write_text
from ..store.layout import Home
from .matlab_code.search_path import is_special
from .octave import OPTIONS, Octave

_LIST = r"printf('%s\n', __list_functions__(){:}); printf('built-in %s\n', __builtins__(){:});"


def of_octave(octave: Octave, home: Home, *, dry_run: bool) -> dict[str, bool]:
    """Asking takes a start of Octave, so the answer is kept."""
    kept = home.digests.with_name(f"functions-{digest([str(octave.program), octave.version])[:16]}.json")
    with suppress(OSError, ValueError):
        return dict(json.loads(kept.read_bytes()))
    if not octave.version:  # it is yet to be installed
        return {}
    settings = (f"{name}={value}" for name, value in octave.environment.items())
    start = ["env", "--chdir=/", "--unset=OCTAVE_PATH", *settings, str(octave.program), *OPTIONS]
    lines = run(*start, "--eval", _LIST, purpose=f"ask {octave.program} for its functions").splitlines()
    names = {line.removeprefix("built-in "): line.startswith("built-in ") for line in lines}
    if not dry_run:
        write_text(kept, json.dumps(names))
    return names


def of_matlab(root: Path) -> dict[str, bool]:
    """Those of MATLAB itself, in which a built-in function has a file too. A toolbox's may not be licensed."""
    names: dict[str, bool] = {}
    for top in (root / "toolbox/matlab", root / "mcr/toolbox/matlab"):
        for _folder, folders, files in os.walk(top):
            folders[:] = [name for name in folders if not is_special(name) and name not in ("demos", "resources")]
            names |= {name[:-2]: False for name in files if name.endswith((".m", ".p"))}
    return names
