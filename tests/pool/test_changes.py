"""Only what has changed is done again."""

import shutil

from tests.support import START


def test_rules_are_applied_again_without_running_anything(demo):
    demo.edit("expected.py", "np.minimum", "np.minimun")
    demo.run().failed()
    assert demo.problems["n=64"]["cause"] == "broken_check"
    assert "expected.py, line 8: AttributeError" in demo.problems["n=64"]["detail"]

    demo.edit("expected.py", "np.minimun", "np.minimum")
    demo.campaign["resources"]["memory"] = "2GB"
    demo.run().succeeded()
    assert (demo.results / "n=64/result.mat").exists()

    demo.campaign["verify"]["result.mat"]["variables"]["overlap"]["class"] = "single"
    assert "class of overlap: expected single, found double" in demo.run().failed().output
    assert not (demo.results / "n=64").exists()
    assert demo.events(START) == 1


def test_damaged_and_outdated_results_are_made_again_and_none_is_deleted(demo):
    demo.campaign["sweep"]["n"] = [7, 8, 9, 10]
    demo.run().succeeded()

    shutil.rmtree(demo.results / "n=7")
    (demo.results / "n=8/result.mat").write_bytes(b"altered")
    (demo.results / "n=9/result.mat").touch()
    demo.campaign["sweep"]["n"].remove(10)
    output = demo.run().succeeded().output
    assert "(its result was deleted): n=7" in output
    assert "(result.mat was altered): n=8" in output
    assert demo.summary["submitted"] == 2
    assert {folder.name for folder in demo.results.iterdir()} == {"n=7", "n=8", "n=9"}
    assert {folder.name for folder in demo.workspace.glob("aside/overlap/*/*")} == {"n=8", "n=10"}

    demo.campaign["sweep"]["n"] = [10]
    demo.run().succeeded()
    assert (demo.summary["verified"], demo.summary["submitted"]) == (1, 0)

    demo.edit("src/window_overlap.m", "tril(ones(n))", "tril(ones(n, n))")
    assert "Submit 1 task of overlap (app changed): n=10" in demo.run().succeeded().output
    assert len(list(demo.workspace.glob("aside/overlap/*/n=10/result.mat"))) == 1


def test_a_project_that_is_its_own_source_folder_converges(demo):
    demo.settings["roost_apps"]["overlap"]["source"] = "."
    demo.run().succeeded()
    demo.edit("expected.py", "Windows", "The windows")
    demo.run().succeeded()
    assert demo.events(START) == 1
