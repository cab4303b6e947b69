"""A run reads only what has changed, and must never miss a change."""

import json
import os
import shutil

import pytest

from plugins.module_utils.store.layout import Workspace
from tests.support import Journalled, wait_for


def test_each_kind_of_change_is_noticed_after_a_run_with_nothing_to_do(journalled):
    study, folder, shared = journalled, journalled.folder, journalled.shared
    for path, text in {
        folder / "rows.csv": "id,x\na,1\nb,2\n",
        folder / "a.txt": "a",
        folder / "b.txt": "b",
        folder / "note.j2": "{{ x }}",
        shared / "there.txt": "there",
        shared / "linked.txt": "linked",
    }.items():
        path.write_text(text)
    inputs = {"own.txt": "{id}.txt", "there.txt": str(shared / "there.txt")}
    inputs["linked.txt"] = {"path": str(shared / "linked.txt"), "link": True}
    settings = {"table": "rows.csv", "label": "{id}", "args": ["{x}"], "templates": {"note.txt": "note.j2"}, "pack": 2}
    study.only("cat *.txt >out", inputs=inputs, outputs=["out"], **settings)
    study.run().succeeded()
    both = study.new_starts()
    assert both == ["first/a", "first/b"]

    for change, again in (
        (lambda: study.edit("rows.csv", "b,2", "b,3"), ["first/b"]),
        (lambda: study.edit("a.txt", "a", "A"), ["first/a"]),
        (lambda: study.edit("note.j2", "}}", "}}."), both),
        (lambda: (shared / "there.txt").write_text("THERE"), both),
        (lambda: os.utime(shared / "linked.txt", (0, 0)), both),
        (lambda: study.edit("step.sh", "\n", "\n\n"), both),
        (lambda: study.campaign.update(seed=5), both),
        (lambda: (study.results / "a/out").write_text("altered"), ["first/a"]),
        (lambda: shutil.rmtree(study.results / "b"), ["first/b"]),
    ):
        assert study.run().succeeded().changed == 0
        change()
        study.run().succeeded()
        assert study.new_starts() == again


def test_a_report_is_drawn_only_if_it_is_new_or_spoilt(demo):
    reports = demo.folder / "roost-reports/overlap"
    files = [reports / name for name in ("report.html", "tasks.csv")]
    demo.run_directly().succeeded()
    Workspace(demo.workspace).index.unlink()
    output, summary, table = demo.run_directly().succeeded().output, demo.summary, files[1].read_text()

    written = [file.stat().st_mtime_ns for file in files]
    assert (demo.run_directly().output, demo.summary) == (output, summary)
    assert [file.stat().st_mtime_ns for file in files] == written

    for spoil in (files[0].unlink, lambda: files[1].write_text("edited"), lambda: shutil.rmtree(reports)):
        spoil()
        assert demo.run_directly().succeeded().changed == 0
        assert (files[0].exists(), files[1].read_text(), demo.summary) == (True, table, summary)


@pytest.mark.scheduler
def test_a_poll_is_one_query_and_outlasts_a_restart(site, project_folder):
    with site.spare_pool() as own:
        study = Journalled(own, project_folder)
        study.settings["roost_follower"] = False  # whose own queries would count too
        study.only("await go", sweep={"n": [1, 2, 3]}, pack=1)
        study.run(roost_wait=False).succeeded()
        wait_for(lambda: len(study.starts) == 3)
        before = own.queue.queries()
        for _poll in range(4):
            assert json.loads(study.poll()["outcome"])["campaigns"]["first"]["pending"] == 3
        assert own.queue.queries() - before == 4

        with study.in_background() as play:
            assert any("0 of 3 verified" in line for line in play.stdout)
            own.queue.restart()
            (study.shared / "go").touch()
            printed = play.stdout.read()
            assert play.wait() == 0, printed
        assert study.summary["verified"] == 3


def test_a_module_starts_in_the_python_that_this_run_made_but_not_in_another_homes(demo, tmp_path):
    demo.run_directly().succeeded()
    playbook = tmp_path / "two-homes.yml"
    playbook.write_text(
        """
        - hosts: roost_submit
          gather_facts: false
          roles: [roost.matlab.python_env, roost.matlab.campaign]
          tasks:
            - roost.matlab.campaign: {home: "{{ roost_home }}/other", project: "{{ __roost_project }}"}
              become: "{{ __roost_become }}"
              become_user: "{{ roost_run_as }}"
        """
    )
    output = demo.site.play("-vvv", playbook=playbook, **demo.arguments()).output
    assert output.count("modules/campaign.py\n") == 3
    assert "other/.roost/python, found no scipy" in " ".join(output.split())
