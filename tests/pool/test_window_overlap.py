import numpy as np
import pytest
import scipy.io

from tests.queues import HOLD, START, SUBMIT
from tests.support import snapshot


@pytest.mark.scheduler
@pytest.mark.core
def test_verified_then_unchanged_then_a_bad_size_fails_alone(demo):
    first = demo.run().succeeded()
    assert "overlap in result.mat, 4,096 entries: class, shape, finite, reference" in first.output
    assert f"results  {demo.results}" in first.output
    counts = {"tasks": 1, "verified": 1, "failed": 0, "pending": 0, "blocked": 0, "cancelled": 0, "excluded": 0}
    assert demo.summary.items() >= {**counts, "submitted": 1, "jobs": 1}.items()
    assert demo.summary["problems"] == []
    saved = scipy.io.loadmat(demo.results / "n=64/result.mat")
    windows = np.tril(np.ones((64, 64)))
    assert np.array_equal(saved["overlap"], windows @ windows.T)

    before = snapshot(demo.workspace)
    assert demo.site.play("--skip-tags", "qualify", **demo.arguments()).succeeded().changed == 0
    assert (demo.summary["submitted"], demo.summary["jobs"]) == (0, 0)
    assert snapshot(demo.workspace) == before

    demo.campaign["sweep"]["n"].append(6)
    assert "Would submit 1 task of overlap (new): n=6" in demo.run_directly(check=True).succeeded().output
    assert snapshot(demo.workspace) == before

    assert "n must be an integer from 7 to 1024, but it is '6'." in demo.run_directly().failed().output
    assert (demo.summary["verified"], demo.summary["failed"], demo.summary["submitted"]) == (1, 1, 1)
    assert demo.problems["n=6"]["cause"] == "error"
    assert "window_overlap:badSize, window_overlap.m line 9" in demo.problems["n=6"]["detail"]
    assert [folder.name for folder in demo.results.iterdir()] == ["n=64"]

    assert demo.run_directly().failed().changed == 0
    assert (demo.events(SUBMIT), demo.events(START), demo.events(HOLD)) == (2, 2, 0)

    demo.run("-e", "roost_retry_failed=true").failed()
    assert demo.events(START) == 3


def test_only_integers_from_7_to_1024_are_accepted(demo):
    refused = [1025, 7.5, -8, "ten", "", "8,0", "Inf", "8+1i"]
    demo.campaign["sweep"]["n"] = [7, 1024, *refused]
    del demo.campaign["verify"]["result.mat"]["variables"]
    demo.run_directly().failed()
    assert {folder.name for folder in demo.results.iterdir()} == {"n=7", "n=1024"}
    assert demo.problems.keys() == {f"n={size}" for size in refused}
    assert all("must be an integer from 7 to 1024" in problem["detail"] for problem in demo.problems.values())


@pytest.mark.core
def test_one_wrong_entry_or_no_file_is_named(demo):
    demo.campaign["sweep"]["n"] = [64, 65]
    spoil = "overlap(40, 9) = 9 + eps(9);\n    if n == 65, return; end\n    save("
    demo.edit("src/window_overlap.m", "save(", spoil)
    output = demo.run_directly().failed().output
    wrong = "result.mat: overlap(40,9): expected 9, found 9.000000000000002 (wrong entries: 1 of 4,096)"
    missing = "Expected the output result.mat, found no file at all"
    assert {label: (problem["cause"], problem["detail"]) for label, problem in demo.problems.items()} == {
        "n=64": ("wrong_result", wrong),
        "n=65": ("missing_output", missing),
    }
    assert wrong in output
    assert missing in output
    assert list(demo.results.iterdir()) == []
    assert demo.events(HOLD) == 0
