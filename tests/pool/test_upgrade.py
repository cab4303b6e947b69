"""The last release itself runs a project, and this one carries it on."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils.disk import locked
from tests.pool.test_named_files import write
from tests.support import BUILD_AND_RUN, SUBMIT, clean_environment, run, snapshot, wait_for

RELEASE = "50c8d27"


@pytest.fixture
def as_released(site):
    checkout = site.folder / RELEASE
    with locked(site.folder / "lock"):
        if not checkout.exists():
            run("git", "archive", f"--prefix={RELEASE}/", "--output", f"{checkout}.tar", RELEASE).succeeded()
            run("tar", "--extract", "--file", f"{checkout}.tar", cwd=site.folder).succeeded()

    def play(project, **variables):
        command = site.command(playbook=BUILD_AND_RUN, **project.arguments(**variables))
        return run(*command, cwd=checkout, env=clean_environment(PATH=site.path)).succeeded()

    return play


def test_the_scenarios_open_with_nothing_to_do(scenarios, demo, as_released):
    projects = scenarios.values()
    demo.playbook("qualify").succeeded()  # its verdicts are for all projects of the home
    with ThreadPoolExecutor() as threads:
        assert len(list(threads.map(as_released, projects))) == 5
    for project in projects:
        before = project.events(SUBMIT), snapshot(project.workspace / "results")
        project.run_directly(["app"]).succeeded()  # which packs the same code with this release's dispatcher
        assert project.run_directly().succeeded().changed == 0
        assert (project.events(SUBMIT), snapshot(project.workspace / "results")) == before


def test_results_adopt_the_files_that_they_name_and_keep_their_seeds(journalled, as_released):
    study, data = journalled, journalled.shared
    files = [write(data / name, "1") for name in ("lib/libx.so", "named/x", "linked/x", "written/x")]
    study.settings["roost_apps"]["step"]["library_path"] = [str(data / "lib")]
    inputs = {name: {"path": str(data / name), "link": True} for name in ("linked", "written")}
    script = "echo $ROOST_SEED >out; echo 1 >written/beside"
    study.only(script, args=[str(data / "named")], inputs=inputs, outputs=["out"])
    study.add("child", "true", args=[str(data / "named")], needs=["first"])
    as_released(study)
    seed = (study.results / "main/out").read_text()
    assert study.new_starts() == ["child/main", "first/main"]

    assert "Would submit" not in study.run("--check").succeeded().output
    assert (study.run().succeeded().changed, study.new_starts()) == (0, [])
    for file in files[:3]:
        write(file, "changed")
        assert f"{file} changed" in study.run().succeeded().output
        assert "first/main" in study.new_starts()
        assert (study.results / "main/out").read_text() == seed


def test_what_its_tasks_wrote_in_place_is_known_as_theirs(journalled, as_released):
    study, data = journalled, write(journalled.shared / "data/x", "1").parent
    rows = [{"id": name, "x": 1} for name in "abc"]
    study.only("echo $2 >$3/$1; sleep 0.5", tasks=rows, label="{id}", args=["{id}", "{x}", str(data)], pack=3)
    as_released(study)
    study.new_starts()
    rows[0]["x"] = 2
    rows.append({"id": "d", "x": 1})
    for starts in (["first/a", "first/d"], []):
        study.run().succeeded()
        assert study.new_starts() == starts


@pytest.mark.scheduler
def test_jobs_that_it_has_queued_deliver(journalled, as_released):
    study, data = journalled, write(journalled.shared / "data/x", "1").parent
    study.only("await go; echo $1 | tee out >$2/$1", sweep={"n": [1, 2]}, args=["{n}", str(data)], outputs=["out"])
    study.add("merge", "cat first/*/out >out", needs=["first"], outputs=["out"])
    study.add("other", "true")
    as_released(study, roost_wait=False)
    wait_for(lambda: len(study.starts) == 3)
    assert "found first, merge left out" in study.run(roost_only="other").failed().words
    study.run(roost_wait=False).succeeded()
    (study.shared / "go").touch()
    study.wait_until_it_ends()
    assert (study.workspace / "results/merge/main/out").read_text().split() == ["1", "2"]
    assert study.run().succeeded().changed == 0
    assert study.new_starts() == ["first/n=1", "first/n=2", "merge/main", "other/main"]
