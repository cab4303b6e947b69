"""A tree of full MATLAB with MATLAB Compiler, and its licence server."""

import fcntl
import json
import subprocess
from pathlib import Path

from .trees import make_runtime, version_info, write

_PROGRAM = '#!/bin/sh\nexec /usr/bin/python3 -EsB "$(dirname "$(readlink -f "$0")")/../double/{}.py" "$@"\n'
_FAULTS = {"busy", "unreachable", "licence_error", "named_user", "compiler_busy", "seats", "error_status"}


class Matlab:
    """Any account may start `bin/matlab`. As with the real one, `root` also serves as a Runtime's root."""

    def __init__(self, root, release="R2025b", update=0, octave=None):
        self.root = make_runtime(Path(root), release, update, octave)
        self.program = self.root / "bin/matlab"
        write(self.root / "VersionInfo.xml", version_info(release, update))
        for name in ("matlab", "mcc"):
            write(self.root / "bin" / name, _PROGRAM.format(name), 0o755)
        write(self.root / "double/planted.json", "{}", 0o666)
        for name in ("log", "seats"):
            write(self.root / "double" / name, "", 0o666)

    def plant(self, **faults):
        """Set what goes wrong from now on, in place of what did.

        busy=N, unreachable=N: the next N starts find no free seat, or no licence server.
        licence_error=N: every start is refused with that code, such as 2 or 10.
        named_user=True: a start needs a licence file in ~/.matlab/<release>_licenses.
        compiler_busy=N: the next N calls of mcc get no Compiler licence.
        seats=N: a start fails while N others are running.
        error_status=N: how -batch exits after an error. It is 1 by default, which is not confirmed of the real one.
        """
        assert set(faults) <= _FAULTS
        with (self.root / "double/planted.json").open("r+") as stream:
            fcntl.lockf(stream, fcntl.LOCK_EX)
            stream.truncate()
            json.dump(faults, stream)

    def count(self, event):
        """How often one of these has happened.

        start: bin/matlab was run, whether or not it got a licence.
        refused, compiler_refused: a licence was denied.
        compiler: mcc took a Compiler licence.
        lingering: it did so from the shell, where the real one keeps it for 30 minutes.
        """
        assert event in ("start", "refused", "compiler", "compiler_refused", "lingering")
        return (self.root / "double/log").read_text().split().count(event)

    def compile(self, main, folder, *options):
        """Make the executable that somebody else might have, in `folder`. The checkout is counted."""
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([self.root / "bin/mcc", "-m", main, "-d", folder, *options], cwd=main.parent, check=True)
        return folder / (options[options.index("-o") + 1] if "-o" in options else main.stem)
