"""What the programs in a tree's folder `double` share. They use only the standard library."""

import fcntl
import json
import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
FACTS = json.loads((HERE / "facts.json").read_bytes())


def die(message, status):
    print(message, file=sys.stderr)
    sys.exit(status)


def log(event):
    with (HERE / "log").open("a") as stream:
        stream.write(f"{event}\n")


def planted(name, *, use_one=False):
    with (HERE / "planted.json").open("r+") as stream:
        fcntl.lockf(stream, fcntl.LOCK_EX)
        faults = json.load(stream)
        if use_one and faults.get(name):
            stream.seek(0)
            stream.truncate()
            json.dump({**faults, name: faults[name] - 1}, stream)
        return faults.get(name)


def octave(program):
    """The command and environment that run some Octave code."""
    home = Path(FACTS["octave"]).resolve().parents[1]
    environment = {"PATH": os.defpath, **os.environ, "LC_ALL": "C.UTF-8"}
    environment.pop("OCTAVE_PATH", None)
    if (home / "conda-meta").is_dir():
        environment["OCTAVE_HOME"] = str(home)
    options = ["--no-window-system", "--no-history", "--no-init-file", "--quiet", "--eval", program]
    return [FACTS["octave"], *options], environment


def become_octave(kind, folders, *, single_thread, **settings):
    """Run `double_<kind>.m` in this very process, so that exit statuses and signals need no passing on."""
    command, environment = octave(
        "warning('off', 'Octave:shadowed-function'); save_default_options('-v7'); crash_dumps_octave_core(false);"
        "sigterm_dumps_octave_core(false); confirm_recursive_rmdir(false); addpath(getenv('DOUBLE_PATH'));"
        f"double_{kind}();"
    )
    own = [HERE / "octave" / kind, HERE / "octave/common"]
    settings.update(
        path=":".join(map(str, [*folders, *own])),
        root=HERE.parent,
        release=FACTS["release"],
        version=FACTS["version"],
        single_thread="yes" if single_thread else "",
    )
    environment.update({f"DOUBLE_{name.upper()}": str(value) for name, value in settings.items()})
    sys.stdout.flush()
    os.execve(command[0], command, environment)
