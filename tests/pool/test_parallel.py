"""Real MPI ranks, and pools."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support import ROOT, Project, run, wait_for

pytestmark = pytest.mark.scheduler


@pytest.fixture(scope="module")
def own_site(site):
    """Gangs need whole workers, which other tests' jobs would keep from them."""
    with site.spare_pool() as own:
        yield own
        for log in own.home.glob(".roost/pool/log/SchedLog"):
            assert log.read_text().count("STARTING UP") == 1, f"The schedd crashed:\n{log.read_text()}"


# Open MPI 6 uses no TCP over loopback between workers.
OVER_UCX = {
    "OMPI_MCA_pml": "ucx",
    "OMPI_MCA_pml_ucx_tls": "any",
    "OMPI_MCA_pml_ucx_devices": "any",
    "UCX_NET_DEVICES": "lo",
}
each_mpi = pytest.mark.parametrize("mpi", ["openmpi", pytest.param("mpich", marks=pytest.mark.other_release)])


@pytest.fixture
def mpi():
    return "openmpi"


def module_of_mpich(site):
    """The settings of an app that takes its mpirun from a module, as on a cluster."""
    folder = site.folder / "mpich"
    if not folder.exists():
        (folder / "bin").mkdir(parents=True)
        for name, program in (("mpirun", "mpirun.mpich"), ("hydra_pmi_proxy", "hydra_pmi_proxy")):
            (folder / "bin" / name).symlink_to(shutil.which(program))
        (folder / "mpich.lua").write_text(f'prepend_path("PATH", "{folder}/bin")')
    return {"modules": ["mpich"], "env": {"MODULEPATH": str(folder)}}


@pytest.fixture
def study(own_site, project_folder, mpi):
    project = Project(own_site, ROOT / "tests/projects/mpi", project_folder.with_name(f"c++{project_folder.name}"))
    if mpi == "mpich":
        project.settings["roost_apps"]["allreduce"] |= module_of_mpich(own_site)
    elif "(Open MPI) 6." in run("mpirun", "--version").output:
        project.settings["roost_apps"]["allreduce"]["env"] = dict(OVER_UCX)
    run(f"mpicc.{mpi}", "-pthread", "-o", "allreduce", "allreduce.c", cwd=project.folder).succeeded()
    for number in range(1, 7):
        (project.folder / f"run+{number}").mkdir()
        (project.folder / f"run+{number}/number.txt").write_text(str(number))
    return project


def notices(study, campaign):
    found = {notice["cause"]: notice["detail"] for notice in study.summary_of(campaign)["notices"]}
    return {cause: detail for cause, detail in found.items() if cause != "ignored_resource"}


@each_mpi
def test_six_gangs_from_folders_with_a_plus_each_on_two_workers(study):
    study.run_directly().succeeded()
    for number in range(1, 7):
        total, *workers = (study.results / f"c++ {number}/sum.txt").read_text().split()
        assert (int(total), len(set(workers))) == (3 * number, 2)
        recorded = Path(study.rows[f"c++ {number}"]["logs"], "placement.txt").read_text().splitlines()
        assert sorted(line.split()[1] for line in recorded[1:]) == sorted(workers)
    assert (study.summary["submitted"], notices(study, "sums")) == (6, {})


@each_mpi
def test_wrong_launches_are_named_and_the_right_one_is_not(study, mpi):
    """Each node advertises 4 CPUs. The machine must have at least 2, and may well have fewer than 4."""
    one = {**study.campaigns.pop("sums"), "sweep": {"n": [1]}}
    (app,) = study.settings["roost_apps"].values()
    one_a_node = {"openmpi": ["--pernode"], "mpich": ["-ppn", 1, "-n", 2]}[mpi]
    launches = {
        "right": (None, {"ranks": 8, "ranks_per_node": 4}),
        "anywhere": (None, {"ranks": 3}),
        "one_a_node": (["mpirun", *one_a_node, "--bind-to", "none"], {"ranks": 4, "ranks_per_node": 2}),
        "one_core": (["mpirun", "--bind-to", "none", "taskset", "-c", 0], {"ranks": 2, "ranks_per_node": 2}),
        "threads": (None, {"ranks": 1}),
    }
    for name, (launcher, resources) in launches.items():
        study.settings["roost_apps"][name] = {**app, **({"launcher": launcher} if launcher else {})}
        study.campaigns[name] = {**one, "app": name, "resources": resources, "args": [3 * (name == "threads")]}
    study.run_directly().succeeded()
    assert (notices(study, "right"), notices(study, "anywhere")) == ({}, {})
    assert (study.results_of("right") / "c++ 1/sum.txt").read_text().split()[0] == "36"
    for name, cause, detail in (
        ("one_a_node", "too_few_ranks", "Expected 4 ranks, found 2, one a node (1 on worker"),
        ("one_core", "pinned_ranks", "found one core: CPU 0"),
        ("threads", "too_many_threads", "Expected at most 1 busy thread a rank, found 3"),
    ):
        assert notices(study, name).keys() == {cause}
        assert detail in notices(study, name)[cause]


def test_a_rank_that_binds_itself_is_pinned_only_if_that_lasts(study):
    one = {**study.campaigns.pop("sums"), "sweep": {"n": [1]}, "resources": {"ranks": 2, "ranks_per_node": 2}}
    for name, seconds in (("briefly", 0.6), ("for_good", 5)):
        script = f"echo >sum.txt; exec taskset -c 0 sleep {seconds}"
        study.settings["roost_apps"][name] = {"command": ["sh", "-c", script]}
        study.campaigns[name] = {**one, "app": name, "verify": {}}
    study.run_directly().succeeded()
    assert (list(notices(study, "briefly")), list(notices(study, "for_good"))) == ([], ["pinned_ranks"])


@each_mpi
def test_no_value_of_env_stands_on_a_command_line_of_the_launcher(study):
    """Open MPI would hand its own variables to its daemons as arguments."""
    secret = "made-up-4711"
    study.campaign["sweep"] = {"n": [1]}
    (app,) = study.settings["roost_apps"].values()
    app.setdefault("env", {}).update(TOKEN=secret, OMPI_MCA_roost_token=secret)
    app["launcher"] = ["strace", "-f", "-qq", "-s", 9999, "-e", "trace=execve", "mpirun", "--bind-to", "none"]
    app["command"] = ["sh", "-c", 'test "$TOKEN" = "$OMPI_MCA_roost_token" -a -w "$TMPDIR" && echo "$TMPDIR" >sum.txt']
    study.campaign |= {"verify": {}}
    study.run_directly().succeeded()
    watched = Path(study.rows["c++ 1"]["logs"], "stderr.txt").read_text()
    assert (bool(re.search("[op]rted|hydra_pmi_proxy", watched)), secret in watched) == (True, False)
    assert "/task/tmp/worker" in (study.results / "c++ 1/sum.txt").read_text()


@pytest.mark.only_on("htcondor")
@each_mpi
def test_a_part_uses_no_folder_of_the_first_parts(study, mpi):
    """Workers have no disk in common. This launcher shows where each rank begins."""
    study.campaign |= {"sweep": {"n": [1]}, "verify": {}}
    (app,) = study.settings["roost_apps"].values()
    folder = "$(pwd -P)" if mpi == "mpich" else ""  # Open MPI tries the first part's, and does without it
    show = f'echo "at $ROOST_SCRATCH $ROOST_WRAPPER {folder}" && exec "$@"'
    app["launcher"] = ["mpirun", "-n", 2, "--bind-to", "none", "sh", "-c", show, "-"]
    study.run_directly().succeeded()
    lines = re.findall("^at .*", Path(study.rows["c++ 1"]["logs"], "stdout.txt").read_text(), re.MULTILINE)
    first, second = (set(re.findall(r"/execute/(\w+)/", line)) for line in lines)
    assert (len(first), len(second), first == second) == (1, 1, False)


@pytest.mark.only_on("slurm")
def test_each_daemon_of_open_mpi_has_a_session_folder_of_its_own(study):
    study.campaign |= {"sweep": {"n": [1]}, "verify": {}}
    (app,) = study.settings["roost_apps"].values()
    app["command"] = ["sh", "-c", 'echo "${OMPI_MCA_orte_top_session_dir:-$PMIX_SERVER_TMPDIR}" >>sum.txt']
    study.run_directly().succeeded()
    folders = {Path(line).parent for line in (study.results / "c++ 1/sum.txt").read_text().splitlines()}
    assert [(folder.name[:6], folder.exists()) for folder in folders] == [("roost-", False)] * 2


@each_mpi
def test_a_gang_that_cannot_fit_and_one_that_fails(study):
    one = {**study.campaigns.pop("sums"), "sweep": {"n": [1]}}
    study.campaigns["wide"] = {**one, "resources": {"ranks": 4, "ranks_per_node": 1}}
    study.campaigns["many"] = {**one, "resources": {"ranks": 13}}
    study.campaigns["aborts"] = {**one, "inputs": {}}
    (app,) = study.settings["roost_apps"].values()
    script = 'test "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 && exec "$@"; echo before MPI_Init >&2; exit 7'
    study.settings["roost_apps"]["early"] = {**app, "command": ["sh", "-c", script, "-", "./allreduce"]}
    study.campaigns["early"] = {**one, "app": "early"}
    study.run_directly().failed()
    study.wait_until_it_ends()
    study.run_directly().failed()
    assert "it asks for 4 workers with 1 each, and 3 can take that" in study.problems_of("wide")["c++ 1"]["detail"]
    assert "it asks for 13 places, and the pool has 12" in study.problems_of("many")["c++ 1"]["detail"]
    assert study.problems_of("aborts")["c++ 1"]["detail"].startswith("Exited with status 2")
    assert study.problems_of("early")["c++ 1"]["detail"].startswith("Exited with status 7")
    assert "before MPI_Init" in Path(study.rows_of("early")["c++ 1"]["logs"], "stderr.txt").read_text()


@pytest.mark.only_on("htcondor")
@pytest.mark.any_release
@each_mpi
@pytest.mark.parametrize("waits", [pytest.param("launcher", marks=pytest.mark.long), "command"])
def test_a_gang_that_loses_a_part_is_tried_again(study, waits, mpi):
    """Before the launcher has started its daemon there, and after."""
    site, gate = study.site, study.site.folder / f"gate-{waits}-{mpi}"
    gate.mkdir()
    gate.chmod(0o777)
    study.campaign["sweep"] = {"n": [1]}
    (app,) = study.settings["roost_apps"].values()
    app.setdefault("env", {})["GATE"] = str(gate)
    app |= {"command": ["./allreduce"], "launcher": ["mpirun", "--bind-to", "none"]}
    script = 'touch "$GATE/$ROOST_WORKER"; until test -e "$GATE/go"; do sleep 0.2; done; exec "$@"'
    app[waits][:0] = ["sh", "-c", script, "-"]
    study.run_directly(roost_wait=False).succeeded()
    wait_for(lambda: len(list(gate.iterdir())) == (1 if waits == "launcher" else 2))

    def places():
        return site.condor("condor_status", "-constraint", 'Activity == "Busy"', "-af", "Name").split()

    wait_for(lambda: len(places()) == 2)
    (second,) = set(places()) - set(site.condor("condor_q", "-af", "RemoteHost").split())
    site.condor("condor_vacate", "-addr", site.condor("condor_status", second, "-af", "MyAddress").strip())
    wait_for(lambda: second not in places())
    (gate / "go").touch()
    study.run_directly().succeeded()
    assert (study.summary["verified"], study.rows["c++ 1"]["attempts"]) == (1, "2")


# An eviction, slowed down: the part's script stops, rank 1 is killed, its daemon reports that, and then the part ends.
DIES_BEFORE_ITS_DAEMON = """
if test "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 1 && mkdir "$GATE/once"; then
  script=$(grep -ls "$ROOST_SCRATCH/gang[.]sh" /proc/[0-9]*/cmdline | cut -d / -f 3)
  setsid --fork sh -c 'sleep 15; kill -KILL "$@"' - $script </dev/null >/dev/null 2>&1
  kill -STOP $script && sleep 1 && kill -KILL $$
fi
exec "$@"
"""


@pytest.mark.only_on("htcondor")
@pytest.mark.any_release
@each_mpi
def test_a_rank_that_is_killed_with_its_part_is_tried_again(study, mpi):
    gate = study.site.folder / f"gate-killed-{mpi}"
    gate.mkdir()
    gate.chmod(0o777)
    study.campaign["sweep"] = {"n": [1]}
    (app,) = study.settings["roost_apps"].values()
    app.setdefault("env", {})["GATE"] = str(gate)
    app["command"] = ["sh", "-c", DIES_BEFORE_ITS_DAEMON, "-", "./allreduce"]
    study.run_directly().succeeded()
    assert (study.summary["verified"], study.rows["c++ 1"]["attempts"]) == (1, "2")


def test_the_scenario_parfor_runs_serially_on_octave_and_says_so(copy_of):
    spectra = copy_of(ROOT / "scenarios/parfor")
    assert "parfor ran serially and not on 3 workers" in spectra.run_directly().succeeded().words
    assert (spectra.summary["verified"], spectra.summary["requested"]["cpus"]) == (2, 4)
    assert "ran serially" in (spectra.folder / "roost-reports/spectra/report.html").read_text()
