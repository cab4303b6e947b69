"""Studies that find their own tasks, on a real pool."""

import shutil

import pytest
from scipy.io import loadmat

from tests.support import ROOT

SCENARIOS = ROOT / "scenarios"


def history_of(study):
    rows = study.rows_of("score")
    return {label: [row[name] for name in ("round", "x", "y", "z", "cost", "seed")] for label, row in rows.items()}


@pytest.mark.scheduler
@pytest.mark.any_release
def test_evolve_finds_the_optimum_with_no_controller_whatever_the_packing(copy_of):
    quiet, packed = copy_of(SCENARIOS / "evolve"), copy_of(SCENARIOS / "evolve", "evolve-packed")
    packed.campaigns["score"]["pack"] = 5
    packed.site.play(**packed.arguments(roost_wait=False)).succeeded()  # all stages
    assert "genes in returns.mat, 3 entries: equals" in quiet.run_directly().succeeded().output
    packed.wait_until_it_ends()

    assert packed.run_directly().succeeded().changed == 0
    assert history_of(packed) == history_of(quiet)
    rounds = quiet.summary_of("breed")["round"]
    assert (rounds > 2, len(history_of(quiet))) == (True, 12 * (rounds - 1) + 1)

    quiet.settings["roost_loops"]["search"]["max_rounds"] = 2
    stopped = quiet.run_directly()
    assert stopped.status != 0
    assert "breed.done is still false after round 2" in stopped.output
    quiet.settings["roost_loops"]["search"]["max_rounds"] = 40
    quiet.run_directly().succeeded()
    assert [quiet.summary_of(name)["submitted"] for name in quiet.campaigns] == [0, 0, 0]


@pytest.mark.scheduler
@pytest.mark.any_release
def test_screen_refines_each_hit_and_a_new_subject_runs_alone_with_the_merge(copy_of):
    study = copy_of(SCENARIOS / "screen")

    def peaks():
        found = loadmat(study.results_of("merge") / "main/peaks.mat", squeeze_me=True)
        return list(zip(found["subject"], found["centre"].round(9), found["height"].round(9), strict=True))

    def submitted():
        study.run_directly().succeeded()
        return [study.summary_of(name)["submitted"] for name in study.campaigns]

    assert submitted() == [4, 5, 1]
    assert peaks() == [("01", 4.25, 6), ("01", 11.75, 4), ("03", 8.25, 5), ("04", 3.75, 4), ("04", 9.25, 8)]

    shutil.copytree(study.folder / "data/sub-03", study.folder / "data/sub-00")
    assert submitted() == [1, 1, 1]
    assert peaks()[0] == ("00", 8.25, 5)

    study.campaigns["screen"]["params"]["threshold"] = 4.5
    assert submitted() == [5, 0, 1]
    assert [height for subject, centre, height in peaks()] == [5, 6, 5, 8]

    refused = study.playbook("export")
    assert refused.status != 0
    assert "tasks_from, since its nodes are fixed before any result is there: refine" in refused.words


@pytest.mark.parametrize(("uses", "last"), [("round", 2), ("round(numel(before.label) + 0.2)", 3)])
def test_a_script_in_a_loop_has_the_variable_round_unless_it_calls_the_function(copy_of, uses, last):
    study = copy_of(ROOT / "tests/projects/rounds")
    script = f"before = load('propose.mat');\ncount = sum(before.count) + {uses};\ndone = count >= 2;\n"
    (study.folder / "src/propose.m").write_text(script)
    own = {
        "needs": [{"campaign": "propose", "previous_round": True}],
        "returns": ["count", "done"],
        "collect": ["count"],
    }
    study.settings |= {"roost_campaigns": {"propose": {"app": "propose", **own}}}
    study.settings["roost_loops"]["search"]["campaigns"] = ["propose"]
    study.run_directly().succeeded()
    assert study.summary["round"] == last
