"""What `fetch`, `cancel` and `prune` leave alone."""

import shutil

from tests.support import Journalled


def texts(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_projects_with_a_campaign_of_one_name_keep_their_reports_and_fetched_results(site, project_folder):
    reports = project_folder.with_name("reports")
    places = {"a": reports / "first", "b": reports / f"first@b-{project_folder.name}"}
    studies = {word: Journalled(site, project_folder.with_name(f"{word}-{project_folder.name}")) for word in places}
    for word, study in studies.items():
        study.only(f"echo {word} >{word}.txt", outputs=[f"{word}.txt"], fetch=True)
        assert f"report   {places[word]}/report.html" in study.run(roost_report_dir=str(reports)).succeeded().output
    for word, study in studies.items():
        assert study.run(roost_report_dir=str(reports)).succeeded().changed == 0
        assert texts(places[word] / "results") == {f"main/{word}.txt": f"{word}\n"}
        assert str(study.workspace) in (places[word] / "summary.json").read_text()


def test_a_fetched_result_goes_only_with_the_one_that_prune_deletes(journalled):
    study, fetched = journalled, journalled.folder / "roost-reports/first/results"
    study.only('echo "$1" >x.txt', sweep={"n": [1, 2, 3, 4]}, args=["{n}"], outputs=["x.txt"], fetch=True, pack=4)
    study.run().succeeded()
    (fetched / "n=3/notes.txt").write_text("mine")
    everything = texts(fetched)

    study.campaign["sweep"]["n"] = [1, 2]
    assert "2 fetched results of first not verified now" in study.run().succeeded().output
    assert "Delete 2 fetched results" in study.run_directly(["prune"], check=True).succeeded().output
    assert texts(fetched) == everything
    study.playbook("prune", roost_labels="n=3").succeeded()
    assert [path.name for path in study.workspace.glob("aside/first/*/*")] == ["n=4"]
    del everything["n=3/x.txt"]
    assert texts(fetched) == everything

    shutil.rmtree(study.workspace)  # as when a scratch disk is purged
    study.only("exit 1", sweep={"n": [1]}, outputs=["x.txt"], fetch=True)
    study.run().failed()
    assert "of which the submit host has no copy: n=1, n=2, n=4" in study.playbook("prune").succeeded().output
    assert texts(fetched) == everything


def test_cancel_needs_neither_the_projects_file_nor_its_folder(journalled):
    study = journalled
    study.settings["roost_project_name"] = f"named-{study.folder.name}"
    study.only("await go", sweep={"n": [1, 2, 3]}, pack=1)
    study.run(roost_wait=False).succeeded()

    def cancel(folder=study.folder, **variables):
        return study.site.play(playbook="playbooks/cancel.yml", roost_project=str(folder), **variables)

    (study.folder / "roost.yml").write_text('roost_campaigns: {first: {params: {dose: "{{ given_to_the_run }}"}}}')
    assert "Remove 1 job of first" in cancel(roost_labels="n=3").succeeded().output
    (study.folder / "roost.yml").write_text("roost_project_name: [")
    assert "Remove 1 job of first" in cancel(roost_labels="n=1").succeeded().output
    shutil.rmtree(study.folder)
    assert "roost_project_name=NAME" in cancel(study.folder.parent).failed().words
    assert "Remove 1 job of first" in cancel().succeeded().output


def test_a_blank_choice_stops_cancel_and_prune(journalled):
    study = journalled
    study.only("await go")
    study.run(roost_wait=False).succeeded()
    for role in ("cancel", "prune"):
        for variable in ("roost_only", "roost_labels"):
            for blank in ("", " \n", ",", None, ["", " "]):
                assert f"Give -e {variable}=" in study.playbook(role, **{variable: blank}).failed().words
    assert "roost_labels: expected at least one task" in study.playbook("cancel", "-e", "roost_labels=").failed().words
    assert len(study.jobs()) == 1
    assert study.playbook("cancel").succeeded().changed == 1
