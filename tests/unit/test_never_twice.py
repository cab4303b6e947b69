"""Undoing and trying, also through kills and random histories, on the real step."""

import copy
import random
import shutil
import time
from itertools import count

import pytest

from plugins.module_utils.store import ledger
from tests.computing import Study, by_point, killed_at, notices, pipeline, replicates
from tests.support import snapshot


@pytest.fixture(autouse=True)
def _without_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


@pytest.fixture
def compacting(monkeypatch):
    monkeypatch.setattr(ledger, "_FEW_SEGMENTS", 2)
    monkeypatch.setattr(ledger, "_RECORDS_A_SEGMENT", 2)


@pytest.mark.usefixtures("compacting")
def test_results_return_from_several_edits_back_with_their_descendants(tmp_path):
    study, seen = pipeline(tmp_path), {}
    for code, rate, runs in (("1", 1, 0), ("2", 1, 7), ("2", 5, 7), ("typo", 5, 3)):
        study.edit_code(code)
        study.campaigns["fit"]["params"]["rate"] = rate
        assert len(study.converge()) == runs
        seen[code, rate] = study.published()
    for code, rate in (("1", 1), ("2", 5), ("2", 1), ("1", 1)):
        study.edit_code(code)
        study.campaigns["fit"]["params"]["rate"] = rate
        study.workspace.index.unlink()
        assert (study.converge(max_recompute=0), study.published()) == ([], seen[code, rate])
    assert study.run()["actions"] == []


@pytest.mark.parametrize("labels", [None, ["n=2"]])
def test_an_edit_is_undone_while_its_jobs_are_queued(tmp_path, labels):
    study = pipeline(tmp_path)
    before = study.published()
    study.edit_code("2")
    study.run(labels)
    study.edit_code("1")
    told = study.run(dry_run=True, max_recompute=0)
    assert (told["refusal"], notices(told, "merge")) == (None, {"returns": "1 earlier result is to return: main"})
    assert (study.converge(max_recompute=0), study.published()) == ([], before)


def test_check_mode_status_and_a_refused_run_bring_nothing_back(tmp_path):
    study = pipeline(tmp_path)
    study.edit_code("2")
    study.converge()
    study.edit_code("1")
    before, published = snapshot(study.workspace.root), study.published()
    assert study.run(dry_run=True, max_recompute=0)["actions"] == [
        "Restore 3 tasks of fit (the change was undone): n=1, n=2, n=3",
        "Restore 3 tasks of refine (the change was undone): n=1, n=2, n=3",
        "Restore 1 task of merge (the change was undone): main",
    ]
    assert {(row["state"], row["cause"]) for rows in study.status()["rows"].values() for row in rows} == {
        ("pending", "returns")
    }
    assert snapshot(study.workspace.root) == before

    study.campaigns["merge"]["args"] = ["new"]
    assert "of finished work" in study.run(max_recompute=0)["refusal"]
    del study.campaigns["merge"]["args"]
    study.edit_code("2")
    assert (study.published(), study.run()["actions"]) == (published, [])


@pytest.mark.parametrize("harm", ["altered", "added to", "deleted", "pruned"])
def test_a_result_that_is_not_as_it_was_runs_again(tmp_path, harm):
    study = pipeline(tmp_path)
    study.campaigns["fit"]["params"]["rate"] = 2
    study.converge()
    (folder,) = study.workspace.aside("fit").glob("*/n=2")
    if harm == "altered":  # with its size and time
        stamp = shutil.copy2(folder / "out", tmp_path)
        (folder / "out").write_text("x" * 64)
        shutil.copystat(stamp, folder / "out")
    elif harm == "added to":
        (folder / "more").touch()
    elif harm == "deleted":
        shutil.rmtree(folder)
    else:
        study.prune(["fit"], ["n=2"])
    study.campaigns["fit"]["params"]["rate"] = 1
    assert study.converge() == ["fit/n=2"]


@pytest.mark.usefixtures("compacting")
def test_pruning_keeps_what_another_campaign_can_get_back_and_the_ledger_forgets_the_rest(tmp_path):
    study = pipeline(tmp_path)
    study.edit_code("2")
    study.converge()
    study.prune(["merge"])
    study.edit_code("1")
    assert study.converge() == ["merge/main"]
    assert len(list(study.workspace.batches.glob("*/*/*/provenance.json"))) == 14
    study.prune()
    study.edit_code("3")
    study.converge()
    assert len(ledger.Ledger(study.workspace.ledger("fit")).earlier) == 3


def test_a_result_that_returns_is_judged_by_todays_rules(tmp_path):
    study = replicates(tmp_path)
    study.edit_code("2")
    study.converge()
    study.edit_code("1")
    study.campaigns["fit"]["verify"] = {"out": {"variables": {"x": {}}}}
    assert (study.converge(), study.told["campaigns"]["fit"]["failed"], study.published()) == ([], 4, {})


def test_a_row_returns_with_its_merge_also_after_a_new_label(tmp_path):
    study = pipeline(tmp_path)
    before = study.published()
    for values, runs in (([1, 3], ["merge/main"]), ([1, 2, 3], [])):
        study.campaigns["fit"]["sweep"]["n"] = study.campaigns["refine"]["sweep"]["n"] = values
        assert study.converge() == runs
    assert study.published() == before

    study = replicates(tmp_path / "other")
    before = by_point(study)
    for change in (
        {"sweep": {"n": [1], "rep": [1, 2]}},
        {"label": "{n}.{rep}"},
        {"sweep": {"n": [1, 2], "rep": [1, 2]}},
    ):
        study.campaigns["fit"] |= change
        assert study.converge() == []
    assert by_point(study) == before


@pytest.mark.parametrize("setting", ["inputs", "args"])
def test_results_return_with_an_input_that_is_shipped_or_read_in_place(tmp_path, setting):
    (data := tmp_path / "data").mkdir()
    given = {"inputs": {"in.txt": f"{data}/in.txt"}, "args": [f"{data}/in.txt"]}[setting]
    study = Study(
        tmp_path, fit={setting: given}, merge={"needs": [{"campaign": "fit"}], "args": [str(tmp_path / "no")]}
    )
    for text, runs in (("1", 2), ("2", 2), ("1", 0), ("2", 0)):
        time.sleep(0.3)  # so that no task can have written it
        (data / "in.txt").write_text(text)
        time.sleep(0.3)
        assert len(study.converge()) == runs


def writing(study, path, text):
    """The queued job writes this file while it runs."""
    (name,) = study.scheduler.queued()
    path.write_text(text)
    study.scheduler.deliver(name, began=path.stat().st_ctime - 0.05, seconds=0.1)
    study.step()


def test_a_task_that_writes_into_a_tracked_folder_runs_again_and_one_that_reads_returns(tmp_path):
    for name in ("read", "written"):
        (tmp_path / name).mkdir()
    study = Study(tmp_path, reader={"args": [f"{tmp_path}/read"]}, writer={"args": [f"{tmp_path}/written"]})
    time.sleep(0.3)
    for code in "12":
        study.edit_code(code)
        study.converge(only=["reader"])
        study.run()
        writing(study, tmp_path / "written/side", code)
    study.edit_code("1")
    assert study.converge() == ["writer/main"]


@pytest.mark.parametrize("is_overwritten", [True, False])
def test_a_descendant_that_must_run_reads_nothing_of_an_undone_attempt(tmp_path, is_overwritten):
    (data := tmp_path / "data").mkdir()
    (data / "scan").touch()
    time.sleep(0.05)
    last = {"args": [f"{data}/scan"], "needs": [{"campaign": "between"}]}
    study = Study(tmp_path, first={"args": ["1"]}, between={"needs": [{"campaign": "first"}]}, last=last)
    study.converge()
    study.campaigns["first"]["args"] = ["2"]
    study.converge()
    if is_overwritten:
        (data / "beside the scan").touch()
    study.campaigns["first"]["args"] = ["1"]
    assert study.converge() == []
    last["args"].append("new")
    assert ("files outside its folder changed" in str(study.run(dry_run=True)["actions"])) == is_overwritten
    assert study.converge() == ["between/main", "first/main"] * is_overwritten + ["last/main"]


def test_a_trial_touches_the_picked_tasks_alone(tmp_path):
    study = pipeline(tmp_path)
    before = study.published()
    study.campaigns["fit"]["params"]["rate"] = 2
    assert "1 task of fit (arguments changed); 1 task of refine" in study.run(["n=2"], max_recompute=0)["refusal"]
    assert study.converge(["n=2"]) == ["fit/n=2", "refine/n=2"]
    assert {task for task in before if study.published()[task] != before[task]} == {"fit/n=2", "refine/n=2"}
    files = snapshot(study.workspace.root)
    for told in (study.told, study.status(), study.run(["n=2"])):
        assert [told["campaigns"][name]["verified"] for name in study.campaigns] == [1, 1, 0]
        assert notices(told, "fit") == {"outdated": "2 results are out of date (arguments changed): n=1, n=3"}
        assert [(row["state"], row["cause"], row["detail"]) for row in told["rows"]["merge"]] == [
            ("pending", "outdated", "its parents are not up to date")
        ]
    assert snapshot(study.workspace.root) == files
    assert study.converge() == ["fit/n=1", "fit/n=3", "merge/main", "refine/n=1", "refine/n=3"]


def test_a_blocked_task_is_not_also_told_to_be_run(tmp_path):
    study = pipeline(tmp_path)
    study.edit_code("typo")
    study.converge()
    told = study.status()
    assert (told["campaigns"]["merge"]["blocked"], notices(told, "merge")) == (1, {})


def test_a_trial_leaves_the_jobs_of_other_tasks_to_finish(tmp_path):
    study = Study(tmp_path, fit={"sweep": {"n": [1, 2, 3]}, "args": ["{n}"], "pack": 1, "max_running": 2})
    study.run()
    study.edit_code("typo")
    assert study.converge(["n=1"]) == ["fit/n=1"]
    study.edit_code("1")
    assert study.converge() == ["fit/n=1", "fit/n=3"]


@pytest.mark.parametrize("change", ["undone", "exchanged", "the campaign"])
def test_a_kill_at_any_point_costs_no_result(tmp_path, change):
    study = Study(tmp_path, fit={"sweep": {"n": [1, 2]}, "tasks": [{"rep": 2}], "args": ["{n}"], "label": "{n}"})
    study.converge()
    states = [("1", copy.deepcopy(study.campaigns))] * 2
    if change == "undone":
        states[1] = ("2", study.campaigns)
    elif change == "exchanged":
        rows = [{"n": 1, "other": 2}, {"n": 2, "other": 1}]
        states[1] = ("1", {"fit": {"tasks": rows, "params": {"rep": 2}, "args": ["{n}"], "label": "{other}"}})
    else:
        states[1] = ("1", {"model": study.campaigns["fit"]})

    def go_to(state):
        study.edit_code(state[0])
        study.campaigns = state[1]

    go_to(states[1])
    study.converge()
    for number in count(1):
        for then in states:  # the user goes on, or goes back
            go_to(states[0])
            with killed_at(number) as was_killed:
                study.run()
            for state in (then, states[1]):
                go_to(state)
                assert (study.converge(), len(study.published())) == ([], 2)
        if not was_killed:
            break
    assert number > 6


def random_edit(chance, code, settings):
    settings = dict(settings)
    choices = {"rate": [1, 2], "label": [None, "{n}-{rep}", "{rep}-{n}"], "order": [1, -1]}
    choices |= {"sizes": [[1, 2], [1, 2, 3], [2, 3]], "tasks": [[{}], [{"note": "x"}]]}
    if (what := chance.choice([*choices, "code", "code"])) == "code":
        return chance.choice(["1", "2", "typo", "echo $ROOST_LABEL"]), settings
    return code, {**settings, what: chance.choice(choices[what])}


def campaigns_of(rate=1, label=None, name="fit", order=1, sizes=(1, 2), tasks=({},)):
    sweep = dict([("n", list(sizes)), ("rep", [1, 2])][::order])
    first = {"sweep": sweep, "tasks": list(tasks), "params": {"rate": rate}, "args": ["{n}", "{rate}"], "pack": 2}
    return {
        name: {**first, "label": label} if label else first,
        "refine": {"sweep": {"n": list(sizes)}, "needs": [{"campaign": name, "match": ["n"]}], "pack": 1},
        "merge": {"needs": [{"campaign": "refine"}]},
    }


@pytest.mark.usefixtures("compacting")
@pytest.mark.parametrize("seed", range(3))
def test_no_history_gives_a_wrong_result_or_does_work_twice(tmp_path, seed):
    chance, study, states = random.Random(seed), Study(tmp_path, **campaigns_of()), [("1", {})]
    study.converge()
    delivered, seeds = {result for task, result in study.started}, {}
    name, told = "fit", study.told
    for _turn in range(25):
        if chance.random() < 0.15 and not told["refusal"]:
            name = chance.choice(["fit", "model"])
            study.campaigns = campaigns_of(name=name, **states[-1][1])
            with killed_at(chance.randint(1, 25)):
                study.run(["n=2"])
            study.run(["n=2"])
        states.append(chance.choice(states) if chance.random() < 0.35 else random_edit(chance, *states[-1]))
        study.edit_code(states[-1][0])
        study.campaigns, before = campaigns_of(name=name, **states[-1][1]), len(study.started)
        if chance.random() < 0.3:
            with killed_at(chance.randint(1, 25)):
                study.run()
        told = study.run(**chance.choice([{}, {}, {}, {"labels": ["n=2"]}, {"max_recompute": 0}]))
        for _step in range(0 if told["refusal"] else chance.choice([0, 1, 5, 5]) + 1):
            study.check(told)
            parents = [result for task, result in study.started[before:] if task.startswith(("fit", "model"))]
            assert not delivered.intersection(parents)
            before = len(study.started)
            for row in told["rows"].get(name, ()):
                if row["state"] == "verified":
                    assert seeds.setdefault((row["params"]["n"], row["params"]["rep"]), row["seed"]) == row["seed"]
            for job in (job for job in study.scheduler.queued() if chance.random() < 0.8):
                delivered.update(study.end(job))
            told = study.step()
    study.campaigns = campaigns_of(name=name)
    study.edit_code("1")
    study.run(["n=2"])
    study.campaigns = campaigns_of()
    assert study.converge(max_recompute=0) == []
    assert sorted(study.published().items()) == sorted(study.started[:7])
