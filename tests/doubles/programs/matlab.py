"""bin/matlab: take a licence, and run the statement of -batch."""

import os
import sys
from pathlib import Path

import licences
from common import FACTS, become_octave, die, log, planted

SWITCHES = ("-nodisplay", "-nojvm", "-nosplash", "-nodesktop", "-noFigureWindows", "-singleCompThread")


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


def main():
    log("start")
    options = parse(iter(sys.argv[1:]))
    if refusal := licences.refusal():
        log("refused")
        die(refusal, 1)
    os.chdir(options.get("-sd", "."))
    status = planted("error_status")
    userpath = Path(os.environ.get("HOME", "/nonexistent"), "Documents/MATLAB")
    become_octave(
        "matlab",
        [*filter(None, os.environ.get("MATLABPATH", "").split(":")), *filter(os.path.isdir, [userpath])],
        single_thread="-singleCompThread" in options,
        statement=options["-batch"],
        error_status=1 if status is None else status,
    )


main()
