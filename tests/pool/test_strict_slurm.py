"""A strict Slurm site, reached with the inventory of docs/cluster.md and projects that know nothing of it."""

import re
from pathlib import Path

import pytest

from tests.accounting import run_as_a_site
from tests.sites import manual_settings, play_as_a_guest
from tests.support import ROOT, Journalled, Project

pytestmark = [pytest.mark.scheduler, pytest.mark.only_on("slurm"), pytest.mark.any_release]

SETTINGS = """\
EnforcePartLimits=ALL
PartitionName=short Nodes=worker1 MaxTime=30
PartitionName=long Nodes=worker[1-3] MaxTime=2-0
"""
# The submit limit is that of a QoS which the filter sets, so only a refused submit shows it.
ACCOUNTS = [
    "qos strict MaxSubmitJobsPerUser=20",
    "account physics",
    "user {user} account=physics qos=normal,strict",
]
FILTER = """
  if job.time_limit == slurm.NO_VAL then
    slurm.log_user("Jobs must give --time")
    return slurm.ERROR
  end
  if job.account == nil then
    slurm.log_user("Jobs must give --account")
    return slurm.ERROR
  end
  job.qos = "strict"
  job.partition = job.time_limit > 30 and "long" or "short"
"""


@pytest.fixture
def strict(site):
    with run_as_a_site(site, SETTINGS, ACCOUNTS, FILTER) as own:
        programs = own.folder / "on-the-nodes"
        programs.mkdir()
        for program in Path("/usr/bin").iterdir():
            if program.name not in ("sbatch", "squeue", "scontrol", "scancel", "srun", "sinfo", "sacctmgr"):
                (programs / program.name).symlink_to(program)
        with (own.home / ".roost/slurm/prolog.sh").open("a") as prolog:
            prolog.write(f'echo "export PATH={programs}"\n')
        yield own


@pytest.mark.parametrize("tasks", [50, pytest.param(500, marks=pytest.mark.long)])
def test_a_scenario_and_many_unpacked_tasks_finish_with_only_the_inventory_changed(strict, project_folder, tasks):
    settings = manual_settings(strict) | {"roost_build_matlab": "", "roost_default_runtime": "octave"}
    settings["roost_runtimes"] = {"octave": {"engine": "octave", "root": "/usr"}}
    subjects = Project(strict, ROOT / "scenarios/subjects", project_folder)
    words = play_as_a_guest(subjects, settings).succeeded().words
    assert re.search(r"no follower: on worker\d, there is no sbatch", words)
    assert [subjects.summary_of(name)["verified"] for name in subjects.campaigns] == [6, 6, 1]

    many = Journalled(strict, project_folder.with_name("many"))
    many.only("true", sweep={"n": {"from": 1, "to": tasks}}, pack=1)
    play_as_a_guest(many, settings, "--tags", "build,run").succeeded()
    assert (many.summary["verified"], many.summary["jobs"]) == (tasks, tasks)
    assert many.new_starts() == sorted(f"first/n={n}" for n in range(1, tasks + 1))
    listed = strict.slurm("squeue", "--noheader", "--states=all", "--name=roost-first", "--format=%a %P %q %l")
    assert set(listed.splitlines()) == {"physics long strict 1:00:00"}
