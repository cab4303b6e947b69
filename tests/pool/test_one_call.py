"""A converged site.yml asks the submit host once. That must hide no stage's drift."""

import re
import shutil

import pytest

from tests.support import DEMO, Project, snapshot


def modules_of(run):
    return re.findall(r"Using module file \S*/(\w+)\.py", run.output)


@pytest.fixture
def own_demo(site, project_folder):
    with site.sibling() as own:
        yield Project(own, DEMO, project_folder)


@pytest.mark.long
def test_a_converged_site_runs_one_module_and_each_stage_is_still_repaired(own_demo):
    demo, site = own_demo, own_demo.site
    tools = site.home / ".roost"

    def play(*arguments):
        return site.play("-vvv", *arguments, **demo.arguments()).succeeded()

    first = play()
    assert set(modules_of(first)) == {"all_stages"}
    assert (first.changed, demo.summary["submitted"]) == (1, 1)

    converged = play()
    assert (modules_of(converged), converged.changed) == (["all_stages"], 0)
    assert re.search(r"worker3 +octave .* passed", converged.output)
    assert "1 of 1 task verified" in converged.output

    demo.edit("src/window_overlap.m", "n <= 1024", "n <= 2048")
    shutil.rmtree(tools / "qualify")
    before = snapshot(demo.workspace)
    check = play("--check")
    assert (modules_of(check), check.changed) == (["all_stages"], 1)
    assert "would be tried" in check.output
    assert "Would submit 1 task" in check.output
    assert snapshot(demo.workspace) == before
    assert re.search(r"worker3 +octave .* passed", play().output)
    assert demo.summary["submitted"] == 1
    assert (tools / "qualify").exists()

    shutil.rmtree(demo.results / "n=64")
    site.have_pool("stopped")
    assert "personal_pool" in modules_of(play())
    assert (demo.summary["submitted"], demo.summary["verified"]) == (1, 1)

    remade = "Make Roost's Python environment in"
    assert remade in play("--check", "-e", "python_env_htcondor=htcondor==1").words
    (tools / "python").unlink()
    assert remade in play("--check").words


def test_a_bare_host_is_left_to_the_roles_and_keeps_no_library(site, demo):
    home = site.folder / f"{demo.folder.name}-bare"
    check = site.play("-vvv", "--check", **demo.arguments(roost_home=str(home))).succeeded()
    assert modules_of(check).count("all_stages") == 1
    assert "Would submit 1 task" in check.output
    assert not home.exists()


def test_a_wrong_timeout_is_refused_before_anything_is_submitted(demo):
    assert "roost_wait_timeout" in demo.site.play(**demo.arguments(roost_wait_timeout="soon")).failed().output
    assert not demo.workspace.exists()


def test_a_campaign_that_fails_fails_the_site_and_publishes_its_summary(demo):
    demo.edit("expected.py", "index, index)", "index, index) + 1")
    output = demo.site.play(env={"ANSIBLE_SHOW_CUSTOM_STATS": "1"}, **demo.arguments()).failed().output
    assert "PLAY [Run the campaigns]" not in output
    assert "roost_qualify_summary" in output
    assert "roost_run_summary" in output
