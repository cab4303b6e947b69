"""What a worker advertises, of doubles of the Runtime and of Debian's Octave."""

from tests.doubles import make_runtime
from tests.doubles.trees import write
from tests.support import ROOT, run


def test_the_probe_advertises_what_loads_and_says_why_the_rest_does_not(tmp_path):
    whole = make_runtime(tmp_path / 'a "whole" one', "R2025b", 2)
    broken = make_runtime(tmp_path / "broken", "R2021b")
    library = broken / "bin/glnxa64/libmwlaunchermain.so"
    library.write_bytes(library.read_bytes().replace(b"libc.so.6", b"libq.so.6"))
    write(tmp_path / "dead/bin/octave", "#!/bin/sh\nexec sleep 60\n", 0o755)
    trees = {"whole": whole, "broken": broken, "absent": tmp_path / '"absent"'}
    probes = [word for key, tree in trees.items() for word in (key, "matlab_runtime", tree)]
    probes += ["dead", "octave", tmp_path / "dead", "octave", "octave", "/usr"]

    offered, problems, end = run(ROOT / "worker/probe.sh", "advertise", "5", *probes, timeout=30).output.splitlines()
    assert offered.startswith('RoostRuntimes = [ octave = "Octave ')
    assert offered.endswith('; whole = "R2025b Update 2"; ]')
    assert f"absent = \"found no folder {tmp_path}/'absent'" in problems
    assert "libq.so.6" in problems
    assert "did not answer within 5 s" in problems
    assert end == "- update:true"
