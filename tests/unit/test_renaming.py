"""Renaming tasks and campaigns, on the real step."""

import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.tasks import label_readers
from tests.computing import Study, by_point, pipeline, replicates
from tests.support import snapshot


@pytest.fixture(autouse=True)
def _without_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


RENAMINGS = {
    "reordered": {"sweep": {"rep": [1, 2], "n": [1, 2]}},
    "a new column": {"tasks": [{"note": "x"}]},
    "a new label": {"label": "n{n}r{rep}"},
    "exchanged": {"label": "n={rep},rep={n}"},
}


@pytest.mark.parametrize("change", RENAMINGS)
def test_a_renamed_task_keeps_its_result_and_its_seed(tmp_path, change):
    study = replicates(tmp_path)
    before, settings, files = by_point(study), dict(study.campaigns["fit"]), snapshot(study.workspace.root)
    study.campaigns["fit"] |= RENAMINGS[change]
    assert [action.split()[0] for action in study.run(dry_run=True)["actions"]] == ["Rename"]
    assert snapshot(study.workspace.root) == files
    assert (study.converge(max_recompute=0), by_point(study), len(study.published())) == ([], before, 4)
    study.prune()
    study.edit_code("2")
    assert len(study.converge()) == 4
    assert {point: seed for point, (seed, _rest) in by_point(study).items()} == {
        p: s for p, (s, _rest) in before.items()
    }
    study.edit_code("1")
    study.campaigns["fit"] = settings
    assert (study.converge(), by_point(study)) == ([], before)


@pytest.mark.parametrize(
    ("code", "reads"),
    [
        ('echo "$ROOST_LABEL"', True),
        ("env | sort", True),
        ('name=ROOST_; eval "echo \\$${name}LABEL"', True),
        ("print(dict(os.environ))", True),
        ('#!/usr/bin/env bash\nset -e  # for the data set\nexport A=1\necho "$ROOST_SEED"', False),
        ("print(os.environ['HOME'])", False),
    ],
)
def test_code_that_may_read_its_label_runs_again(tmp_path, code, reads):
    study = replicates(tmp_path)
    study.edit_code(code)
    study.converge()
    study.campaigns["fit"]["label"] = "{n}.{rep}"
    assert ("4 tasks of fit (label changed)" in (study.run(max_recompute=0)["refusal"] or "")) == reads
    assert len(study.converge()) == 4 * reads
    del study.campaigns["fit"]["label"]
    assert study.converge() == []


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        ("getenv(['RO' 'OST_LABEL'])", True),
        ("system('env')", True),
        ("command = 'env';\nsystem(command)", True),
        ("getenv('HOME'); set(env, 'a', 1)", False),
        ("% See also getenv.\nswitch action, case 'set', end", False),
    ],
)
def test_matlab_code_may_read_its_label(tmp_path, text, reads):
    (tmp_path / "file").write_text(text)
    assert label_readers._file_reads("fit.m", str(tmp_path / "file")) == reads


@pytest.mark.parametrize(("setting", "text"), [("templates", "{{ roost_label }}"), ("inputs", "echo $ROOST_LABEL")])
def test_a_label_can_reach_a_task_through_its_files(tmp_path, setting, text):
    study = Study(tmp_path, fit={setting: {"in.sh": "in.sh"}})
    (study.folder / "in.sh").write_text(text)
    study.converge()
    study.campaigns["fit"]["label"] = "other"
    assert study.converge() == ["fit/other"]


def test_a_new_replicate_runs_and_takes_no_seed_of_a_kept_one(tmp_path):
    study = replicates(tmp_path, label="{n}.{rep}")
    before = by_point(study)
    study.campaigns["fit"] |= {"label": "{n}.{other}", "sweep": {"n": [1, 2]}}
    study.campaigns["fit"]["tasks"] = [{"rep": 3, "other": 2}, {"rep": 2, "other": 7}]
    assert study.converge() == ["fit/1.2", "fit/2.2"]
    after = by_point(study)
    assert (after[1, 2], after[2, 2]) == (before[1, 2], before[2, 2])
    assert not {after[1, 3][0], after[2, 3][0]} & {seed for seed, result in before.values()}


def test_a_new_axis_keeps_the_tasks_that_get_the_same_arguments(tmp_path):
    study = Study(tmp_path, fit={"sweep": {"n": [1, 2]}, "args": ["{n}", "5"]})
    study.converge()
    study.campaigns["fit"] = {"sweep": {"n": [1, 2], "k": [3, 5]}, "args": ["{n}", "{k}"]}
    assert study.converge() == ["fit/n=1,k=3", "fit/n=2,k=3"]


def test_a_child_is_given_its_parents_labels_and_so_runs_again(tmp_path):
    study = pipeline(tmp_path)
    study.campaigns["refine"]["label"] = "r{n}"
    assert study.converge() == ["merge/main"]


@pytest.mark.parametrize("is_queued", [False, True])
def test_a_renamed_campaign_keeps_its_results_its_jobs_and_its_seeds(tmp_path, is_queued):
    study = replicates(tmp_path)
    before = by_point(study)
    study.edit_code("2")
    study.run() if is_queued else study.converge()
    settings = study.campaigns.pop("fit")
    study.campaigns["model"] = {**settings, "label": "{n}.{rep}"}
    files = snapshot(study.workspace.root)
    assert "Keep 4 tasks of model (the campaign was named fit)" in study.run(dry_run=True)["actions"][0]
    assert snapshot(study.workspace.root) == files
    assert (study.converge(max_recompute=0), study.workspace.campaigns()) == ([], ["model"])
    study.edit_code("1")
    assert (study.converge(), by_point(study, "model"), len(study.published())) == ([], before, 4)

    study.campaigns["fit"] = settings
    assert len(study.converge()) == 4
    assert not set(by_point(study).values()) & set(before.values())


def test_a_campaign_that_is_copied_or_replaced_keeps_its_results(tmp_path):
    study = replicates(tmp_path)
    before = study.published()
    study.campaigns["copy"] = study.campaigns["fit"]
    assert len(study.converge()) == 4
    study.campaigns = {"pilot": {"sweep": {"n": [1], "rep": [1]}, "args": ["{n}"]}}
    assert study.converge() == ["pilot/n=1,rep=1"]
    assert before.items() <= study.published().items()


def test_a_renaming_that_is_refused_or_would_strand_a_child_changes_nothing(tmp_path):
    study = pipeline(tmp_path)
    study.campaigns["merge"]["args"] = ["new"]
    study.run()
    study.campaigns["model"] = study.campaigns.pop("fit")
    study.campaigns["refine"]["needs"][0]["campaign"] = "model"
    before = snapshot(study.workspace.root / "ledger"), study.published()
    assert "3 tasks of refine (parents changed)" in study.run(max_recompute=0)["refusal"]
    with pytest.raises(RoostError, match="found merge left out"):
        study.run(only=["model"])
    assert (snapshot(study.workspace.root / "ledger"), study.published()) == before
