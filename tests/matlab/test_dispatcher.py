"""What the dispatcher does only on MATLAB and its Runtime."""

import time

import h5py
import pytest

from tests.doubles.trees import write


@pytest.mark.parametrize(("runtime", "release"), [("licensed", "R2025b"), ("shared", "R2025b"), ("shared", "R2021b")])
def test_a_task_has_matlabs_generator_and_clock_and_opens_no_pool_by_itself(bench, runtime, release):
    """In R2021b the Runtime also refuses mlock."""
    bench.use_release(release)
    bench.variables["default_runtime"] = runtime
    body = """drawn = rand(); rng(str2double(getenv('ROOST_SEED')), 'twister');
        parfor k = 1:2, end
        fprintf('%d %d %d %s', exist('OCTAVE_VERSION', 'builtin'), drawn == rand(), isempty(gcp()), word);"""
    bench.code("main", body, arguments="word")
    bench.campaign["args"] = ["é"]
    bench.build()
    before = time.time()
    assert bench.printed() == "0 1 1 é"
    marks = [line.split() for line in (bench.scratch / "logs/marks").read_text().splitlines()]
    assert [before <= float(mark[2]) <= time.time() for mark in marks if mark[1] in ("start", "done")] == [True] * 2


def test_a_returned_value_over_2_gb_is_saved(bench):
    bench.variables["default_runtime"] = "licensed"
    write(bench.project / "src/main.m", "function x = main(n)\nwarning('off', 'all');\nx = 1:n;\nend\n")
    bench.campaign |= {"sweep": {"n": [3, 300_000_000]}, "args": ["{n}"], "returns": ["x"]}
    bench.build()
    assert [(ending.problem, ending.printed) for ending in bench.job()] == [(None, "")] * 2
    small, large = (bench.scratch / f"delivered/tasks/{task}/returns.mat" for task in range(2))
    assert [path.read_bytes()[:10] for path in (small, large)] == [b"MATLAB 5.0", b"MATLAB 7.3"]
    with h5py.File(large) as saved:
        assert list(saved) == ["x"]


def test_a_compiled_app_does_not_wait_for_its_figures(bench):
    bench.code("main", "figure(); figure('HandleVisibility', 'off'); assert(n == 1);", arguments="n")
    bench.campaign |= {"sweep": {"n": [1, 2]}, "args": ["{n}"]}
    bench.build()
    endings = [(ending.problem and ending.problem.cause, ending.printed) for ending in bench.job()]
    assert endings == [(None, ""), ("error", "")]
