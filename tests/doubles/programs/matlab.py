"""bin/matlab: take a licence, and run the statement of -batch."""

import fcntl
import os
import sys

from common import FACTS, HERE, become_octave, die, log, planted

SWITCHES = ("-nodisplay", "-nojvm", "-nosplash", "-nodesktop", "-noFigureWindows", "-singleCompThread")
BUSY = "License checkout failed.\nLicense Manager Error -4\nMaximum number of users for MATLAB reached."
UNREACHABLE = "License checkout failed.\nLicensing error: -15,570"


def parse(words):
    options = {}
    for word in words:
        if word in ("-batch", "-sd") and word not in options:
            options[word] = next(words, "")
        elif word in SWITCHES:
            options[word] = True
        else:
            die(f"matlab: this double does not take {word!r}.", 1)
    if not options.get("-batch") or FACTS["release"] < "R2019a":
        die("matlab: this would have waited at a prompt. -batch takes a statement, from R2019a on.", 1)
    return options


def take_seat(seats):
    """A seat is a lock on one byte, which Octave inherits and holds until it ends."""
    descriptor = os.open(HERE / "seats", os.O_RDWR)
    os.set_inheritable(descriptor, True)
    for seat in range(seats):
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, seat)
        except OSError:
            continue
        return True
    return False


def licence_refusal():
    if planted("unreachable", use_one=True):
        return UNREACHABLE
    if planted("busy", use_one=True) or (planted("seats") is not None and not take_seat(planted("seats"))):
        return BUSY
    return None


def main():
    log("start")
    options = parse(iter(sys.argv[1:]))
    if refusal := licence_refusal():
        log("refused")
        die(refusal, 1)
    os.chdir(options.get("-sd", "."))
    status = planted("error_status")
    become_octave(
        "matlab",
        filter(None, os.environ.get("MATLABPATH", "").split(":")),
        single_thread="-singleCompThread" in options,
        statement=options["-batch"],
        error_status=1 if status is None else status,
    )


main()
