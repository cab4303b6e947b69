"""A pool like CHTC's, reached with the inventory of docs/cluster.md and projects that know nothing of it."""

from collections import Counter

import pytest

from tests import images
from tests.sites import configure, manual_settings, play_as_a_guest
from tests.support import ROOT, Journalled, Project, clean_environment, run, wait_for

pytestmark = pytest.mark.only_on("htcondor")

RULES = """
SCHEDD.MAX_JOBS_PER_OWNER = 60
START_LOCAL_UNIVERSE = false
SUBMIT_REQUIREMENT_NAMES = Group Licence
SUBMIT_REQUIREMENT_Group = AcctGroup =?= "physics"
SUBMIT_REQUIREMENT_Licence = JobUniverse != 5 || ConcurrencyLimits =?= "matlab:1"
FILESYSTEM_DOMAIN = submit.test
STARTD.FILESYSTEM_DOMAIN = workers.test
# A worker takes one job with a concurrency limit in each cycle.
NEGOTIATOR_CYCLE_DELAY = 1
"""
# In this mount namespace the machine has no Octave.
HIDE = 'for path in /usr/bin/octave /usr/bin/octave-cli; do mount --bind /dev/null "$path" || exit; done; exec "$@"'
NO_RUNTIME = ("unshare", "--mount", "sh", "-c", HIDE, "sh")


@pytest.fixture
def strict(site):
    with site.spare_pool() as own:
        own.have_pool("stopped")
        start = own.command("--tags", "provision", roost_runtimes={}, roost_default_runtime="", roost_project="")
        run(*NO_RUNTIME, *start, env=clean_environment(PATH=own.path)).succeeded()
        configure(own, RULES + images.htcondor_settings())
        wait_for(lambda: own.condor("condor_status", "-af", "HasSingularity").split() == ["true"] * 3)
        yield own


@pytest.mark.parametrize("tasks", [90, pytest.param(500, marks=pytest.mark.long)])
def test_a_scenario_and_many_unpacked_tasks_finish_with_only_the_inventory_changed(strict, project_folder, tasks):
    settings = manual_settings(strict)
    settings["roost_runtimes"]["octave"]["image"] = str(images.octave_sif())
    assert run(*NO_RUNTIME, "/usr/bin/octave", "--version").status

    subjects = Project(strict, ROOT / "scenarios/subjects", project_folder)
    first = play_as_a_guest(subjects, settings, prefix=NO_RUNTIME).succeeded()
    assert "Submitted the follower" in first.output
    assert "no follower" not in first.words
    for figure in ("verified", "submitted"):
        assert [subjects.summary_of(name)[figure] for name in subjects.campaigns] == [6, 6, 1]
    shown = strict.condor("condor_history", "-af", "JobBatchName", "JobUniverse", "WantContainer").splitlines()
    assert Counter(shown)["roost-qualify 5 true"] == 2
    assert {"roost-follower 7 undefined", "roost-merge 5 true"} <= {*shown}
    assert play_as_a_guest(subjects, settings, prefix=NO_RUNTIME).succeeded().changed == 0

    many = Journalled(strict, project_folder.with_name("many"))
    many.only("true", sweep={"n": {"from": 1, "to": tasks}}, pack=1)
    play_as_a_guest(many, settings, "--tags", "build,run", prefix=NO_RUNTIME).succeeded()
    assert (many.summary["verified"], many.summary["jobs"]) == (tasks, tasks)
    assert many.new_starts() == sorted(f"first/n={n}" for n in range(1, tasks + 1))
