"""Two projects never touch each other, and one project is itself wherever it lies."""

import copy
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pool.test_released import restore
from tests.repositories import commit
from tests.support import SUBMIT, Journalled, run, snapshot, wait_for


def study_in(site, project_folder, parent, word):
    """Each has the same name, and a campaign of the same name."""
    study = Journalled(site, project_folder.parent / parent / project_folder.name)
    study.only(f"echo {word} >x.txt", sweep={"n": [1]}, outputs=["x.txt"])
    return study


def at(study, folder):
    """The same settings, run from another folder."""
    other = copy.copy(study)
    other.folder, other.settings = folder, copy.deepcopy(study.settings)
    other.campaigns = other.settings["roost_campaigns"]
    other.campaign = other.campaigns[other.campaign_name]
    return other


def copied(study, parent):
    return at(study, shutil.copytree(study.folder, study.folder.parents[1] / parent / study.folder.name))


@pytest.mark.scheduler
@pytest.mark.any_release
def test_another_project_of_the_name_is_stopped_in_every_operation(site, project_folder):
    ours, theirs = (study_in(site, project_folder, word, word) for word in "ab")
    ours.add("slow", "await go")
    ours.run(roost_wait=False).succeeded()
    wait_for(lambda: (ours.results / "n=1").exists() and "slow/main" in ours.starts)
    stored = snapshot(ours.workspace / "store")

    for role in ("app", "campaign", "status", "cancel", "prune", "export"):
        words = theirs.run_directly([role]).failed().words
        assert all(str(part) in words for part in (ours.folder, theirs.folder, "roost_project_name")), role
    assert f"roost_same_project_as={ours.folder}" in theirs.run("--check").failed().words
    assert (snapshot(ours.workspace / "store"), len(ours.jobs())) == (stored, 1)
    assert not (theirs.folder / "roost-reports").exists()

    theirs.run(roost_project_name=f"b-{project_folder.name}").succeeded()
    assert [(study.results / "n=1/x.txt").read_text() for study in (ours, theirs)] == ["a\n", "b\n"]

    (ours.folder / "step.sh").unlink()
    ours.campaign["tabel"] = "a mistake"
    assert "Remove 1 job of slow" in ours.playbook("cancel").succeeded().output


def test_of_two_that_start_at_once_one_is_stopped(site, project_folder):
    studies = [study_in(site, project_folder, word, word) for word in "ab"]
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda study: study.run(), studies))
    assert sorted(each.status for each in runs) == [0, 1]
    assert sorted(len(study.starts) for study in studies) == [0, 1]


def test_a_copy_is_not_a_move(site, project_folder):
    study = study_in(site, project_folder, "a", "a")
    study.settings["roost_project_name"] = project_folder.name
    study.campaign["inputs"] = {"data.txt": "data.txt"}
    (study.folder / "data.txt").write_text("one")
    study.run().succeeded()

    twin = copied(study, "b")
    assert twin.run().succeeded().changed == 0
    twin.playbook("prune").failed()
    (twin.folder / "data.txt").write_text("two")
    assert str(study.folder) in twin.run().failed().words

    moved = at(study, study.folder.parent.rename(study.folder.parents[1] / "c") / study.folder.name)
    assert moved.run().succeeded().changed == 0
    assert str(moved.folder) in twin.run().failed().words
    assert study.starts == ["first/n=1"]

    twin.run(roost_same_project_as=str(moved.folder)).succeeded()
    assert twin.run().succeeded().changed == 0
    assert study.starts == ["first/n=1"] * 2


def test_a_clone_carries_on_with_its_edits_and_a_stranger_in_its_place_does_not(site, project_folder):
    study = study_in(site, project_folder, "a", "a")
    study.arguments()
    repository = commit(study.folder.parent)
    study.run().succeeded()
    study.new_starts()

    run("git", "clone", repository, repository.with_name("clone")).succeeded()
    shutil.rmtree(repository)
    clone = at(study, repository.with_name("clone") / study.folder.name)
    clone.campaign["sweep"]["n"].append(2)
    (clone.folder / "linked").symlink_to(clone.folder.parent)
    clone.run(roost_project=str(clone.folder / "linked" / clone.folder.name)).succeeded()
    assert clone.new_starts() == ["first/n=2"]

    shutil.rmtree(clone.folder.parent)
    stranger = study_in(site, project_folder, "clone", "b")
    stranger.edit("step.sh", "\n", "\n\n")
    assert f"the project that was earlier in {clone.folder}" in stranger.run().failed().words


def test_a_released_workspace_goes_to_its_own_project_only(site, project_folder):
    own = restore(site, "format-1", project_folder.parent / "a" / project_folder.name)
    own.arguments()
    stranger = copied(own, "b")
    stranger.edit("plots.csv", "north", "east")
    before = snapshot(own.workspace)
    assert f"roost_same_project_as={own.workspace}" in stranger.run_directly().failed().words
    assert snapshot(own.workspace) == before

    own.edit("expected.py", "\n", "\n\n")
    own.run_directly().succeeded()
    assert own.events(SUBMIT) == 0
    assert str(own.folder) in stranger.run_directly().failed().words


def test_projects_that_name_one_folder_keep_their_results_and_exports(site, project_folder):
    ours, theirs = (Journalled(site, project_folder.with_name(f"{word}-{project_folder.name}")) for word in "ab")
    results, export = ours.shared / "results", str(ours.shared / "export")
    ours.only("await go; echo a >x.txt", outputs=["x.txt"], results_dir=str(results))
    theirs.only("echo b >x.txt", outputs=["x.txt"], results_dir=str(results))
    ours.run(roost_wait=False, roost_follower=False).succeeded()
    theirs.run().succeeded()
    (ours.shared / "go").touch()
    assert f"found main in {results}" in ours.run().failed().words
    ours.campaign["results_dir"] = f"{results}-a"
    ours.run().succeeded()
    ours.playbook("prune").succeeded()
    assert [(study.results / "main/x.txt").read_text() for study in (ours, theirs)] == ["a\n", "b\n"]

    ours.run_directly(["export"], roost_export_dir=export).succeeded()
    assert str(ours.workspace) in theirs.run_directly(["export"], roost_export_dir=export).failed().words
    assert ours.run_directly(["export"], roost_export_dir=export).succeeded().changed == 0
