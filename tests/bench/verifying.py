"""Checking stored results by changed rules, against a loop that only reads and compares them."""

import itertools

from tests.bench.measuring import Line, medians, peak_memory
from tests.bench.study import TINY, Study
from tests.support import run

SMALL = 10_000
ENTRIES = 125_000_000  # doubles, which make 1 GB
_BARE_LOOP = """
import os, sys, numpy, scipy.io
from expected import expected
for label in os.listdir(sys.argv[1]):
    name, number = label.split("=")
    found = scipy.io.loadmat(f"{sys.argv[1]}/{label}/result.mat")
    for variable, wanted in expected({name: int(number)}).items():
        assert (found[variable] == wanted).all()
"""
_EDITS = itertools.count()


def measure(studies):
    yield _speed(f"{SMALL:,} small results", studies.finished(SMALL))

    large = Study(studies.site, "large", 1)
    large.settings["roost_apps"]["square"]["entry"] = "ramp"
    resources = {"memory": "6GB", "disk": "4GB"}
    large.campaign |= {"sweep": {"entries": [ENTRIES]}, "args": ["{entries}"], "resources": resources}
    large.play()
    yield _speed("one result of 1 GB", large)
    with peak_memory() as peak:
        _check_again(large)
    how = f"{peak.megabytes:.0f} MB, with the reference's own 1 GB"
    yield Line("Verifying one result of 1 GB, times its size in memory", peak.megabytes / (ENTRIES * 8e-6), how, most=3)


def _speed(title, study):
    def bare():
        run(study.site.home / ".roost/python/bin/python", "-B", "-c", _BARE_LOOP, study.results, cwd=TINY).succeeded()

    whole, converged, theirs = medians(lambda: _check_again(study), study.play_converged, bare)
    how = f"{whole:.1f} s less a converged run's {converged:.1f} s, against {theirs:.1f} s"
    return Line(f"Verifying {title}, of a bare loop's speed", theirs / (whole - converged), how, least=0.7)


def _check_again(study):
    with (study.folder / "expected.py").open("a") as stream:
        stream.write(f"# {next(_EDITS)}\n")
    assert "(verify rules changed)" in study.play().output
    assert (study.summary["verified"], study.summary["submitted"]) == (study.tasks, 0)
