"""Parallel Server profiles, as far as no scheduler is needed. tests/pool submits through them."""

import hashlib
import json
import tarfile
import zipfile
from dataclasses import replace

import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.schedulers.parallel_server import PLUGINS
from plugins.module_utils.site.profiles import plugin
from plugins.module_utils.site.profiles.folder import contents, ensure_validated, ensure_written
from plugins.module_utils.site.profiles.settings import parse_site
from tests.doubles import Matlab
from tests.support import ROOT, clean_environment, run, snapshot

STAND_IN = ROOT / "tests/doubles/plugins/slurm"
CODE = {path.name: path.read_text() for path in (*ROOT.glob("profiles/*.m"), *ROOT.glob("profiles/slurm/*.m"))}
HPC_PACK = {"head_node": "head", "job_storage": r"\\head\jobs\{user}", "matlab_root": r"C:\MATLAB\{release}"}
GIVEN = {
    "scheduler": "slurm",
    "name": "Campus",
    "workers": 64,
    "login_host": "login.test",
    "hpc_pack": HPC_PACK,
    "matlab_root": "/opt/{release}",
    "job_storage": "/home/{user}/jobs",
    "properties": {"ProcsPerNode": 12},
    "resources": {"cpus": 2, "time": "1-05:30", "constraint": "a|b"},
}


def files_of(folder, **changes):
    return contents(parse_site({**GIVEN, **changes}), folder, plugin.local_copy(STAND_IN), CODE)


@pytest.fixture
def matlab(tmp_path):
    double = Matlab(tmp_path / "matlab")

    def session(statement, *pinning, **env):
        own = {"MATLABPATH": str(double.root / "double/octave/server"), "MATLAB_PREFDIR": str(tmp_path), **env}
        return run(*pinning, double.program, "-batch", statement, env=clean_environment(**own), cwd=tmp_path)

    return session


def test_check_apply_again_drift_and_repair(tmp_path):
    files = files_of(tmp_path)
    assert ensure_written(tmp_path, files, dry_run=True)
    assert snapshot(tmp_path) == {}
    ensure_written(tmp_path, {**files, "plugin/old.m": b""}, dry_run=False)
    (tmp_path / "mine.txt").touch()
    (tmp_path / "configCluster.m").write_text("altered")
    assert ensure_written(tmp_path, files, dry_run=False) == [
        f"Write configCluster.m in {tmp_path}",
        f"Delete plugin/old.m in {tmp_path}",
    ]
    assert ensure_written(tmp_path, files_of(tmp_path), dry_run=False) == []
    assert (tmp_path / "mine.txt").exists()
    assert (tmp_path / "cluster.conf").read_text().splitlines()[1:] == [
        *("Name = Campus", "NumWorkers = 64", "NumThreads = 2", 'ClusterMatlabRoot = /opt/R"$MATLAB_VERSION_STRING"'),
        *('JobStorageLocation = /home/"$USER"/jobs', "OperatingSystem = unix", "HasSharedFilesystem = true"),
        *(f"PluginScriptsLocation = {tmp_path}/plugin", "", "[AdditionalProperties]", "Constraint = 'a|b'"),
        *("MemPerCPU = 1024M", "WallTime = 1-05:30:00", "ProcsPerNode = 12"),
    ]


def test_the_desktop_bundle_makes_an_ssh_profile_and_on_windows_one_for_hpc_pack(tmp_path, matlab):
    ensure_written(tmp_path / "site", files_of(tmp_path), dry_run=False)
    zipfile.ZipFile(tmp_path / "site/desktop.zip").extractall(tmp_path / "it's mine")
    session = """addpath('it''s mine'); warning('off', 'all'); configCluster('ada'); names = configCluster('ada');
        fprintf('\\n%s', jsonencode(cellfun(@(name) struct(parcluster(name)), names, 'UniformOutput', false)));"""
    assert len(json.loads(matlab(session).succeeded().output.splitlines()[-1])) == 1
    ssh, pack = json.loads(matlab(session, DOUBLE_WINDOWS="yes").succeeded().output.splitlines()[-1])
    assert (ssh["NumWorkers"], ssh["NumThreads"], ssh["HasSharedFilesystem"]) == (64, 2, False)
    assert (ssh["ClusterMatlabRoot"], ssh["PluginScriptsLocation"]) == ("/opt/R2025b", f"{tmp_path}/it's mine/plugin")
    remote = [ssh["AdditionalProperties"][name] for name in ("ClusterHost", "Username", "RemoteJobStorageLocation")]
    assert remote == ["login.test", "ada", "/home/ada/jobs/desktop"]
    paths = {"JobStorageLocation": r"\\head\jobs\ada", "ClusterMatlabRoot": r"C:\MATLAB\R2025b"}
    assert pack == {"Host": "head", "NumThreads": 2, **paths}

    odd = "addpath('it''s mine'); configCluster('ada'); c = parcluster(); c.AdditionalProperties.QoS = 'a; touch x';"
    assert "AdditionalProperties.QoS: expected" in matlab(f"{odd} batch(c, @plus, 1, {{1, 1}});").failed().output


def test_a_profile_is_made_before_r2019b(tmp_path):
    old = Matlab(tmp_path / "matlab", "R2019a")
    ensure_written(tmp_path, files_of(tmp_path, job_storage=f"{tmp_path}/{{user}}"), dry_run=False)
    env = clean_environment(MATLABPATH=str(old.root / "double/octave/server"))
    session = "configCluster('ada'); c = parcluster(); disp(c.IntegrationScriptsLocation);"
    said = run(old.program, "-batch", session, env=env, cwd=tmp_path).succeeded().output
    assert said.splitlines()[-1] == f"{tmp_path}/plugin"


def test_a_failed_trial_is_an_error_each_time(tmp_path):
    without_the_toolbox, files = Matlab(tmp_path / "matlab"), files_of(tmp_path)
    ensure_written(tmp_path, files, dry_run=False)
    for _run in range(2):
        with pytest.raises(RoostError, match="cluster_profile_validate"):
            ensure_validated(tmp_path, files, without_the_toolbox.root, dry_run=False)


def test_the_pool_report_names_too_few_workers_and_one_core(matlab):
    start = f"addpath('{ROOT}/profiles'); parpool(parallel.cluster.Local(), 4);"
    right = matlab(f"{start} roostPoolReport();").succeeded().output
    assert (": 4 workers, on CPUs" in right, "The pool is as asked." in right) == (True, True)
    wrong = matlab(f"{start} roostPoolReport([], 128);", "taskset", "-c", "0").succeeded().output
    assert "Expected 128 workers, found 4 on 1 hosts." in wrong
    assert "found 1. Try UseBindToCore" in wrong


def test_a_download_must_hold_the_pinned_files(tmp_path):
    with tarfile.open(tmp_path / "mirror.tar.gz", "w:gz") as archive:
        archive.add(STAND_IN, "top")
    address, cache, files = (tmp_path / "mirror.tar.gz").as_uri(), tmp_path / "cache", plugin.local_copy(STAND_IN)
    with pytest.raises(RoostError, match="found others"):
        plugin.pinned(PLUGINS["slurm"], address, cache, dry_run=False)
    each = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    pin = replace(PLUGINS["slurm"], digest=hashlib.sha256(json.dumps(each, sort_keys=True).encode()).hexdigest())
    assert plugin.pinned(pin, address, cache, dry_run=True) is None
    assert plugin.pinned(pin, address, cache, dry_run=False) == files
    (tmp_path / "mirror.tar.gz").unlink()
    assert plugin.pinned(pin, address, cache, dry_run=False) == files


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"matlab_root": ""}, "cluster_profile_matlab_root: expected an absolute path"),
        ({"hpc_pack": {**HPC_PACK, "job_storage": "D:/jobs"}}, "a UNC path"),
        ({"hpc_pack": {"head_node": "head"}}, "'job_storage' is missing"),
        ({"properties": {"QoS": "a\nNumWorkers = 9"}}, "one line"),
    ],
)
def test_mistakes(changes, words):
    with pytest.raises(RoostError, match=words):
        parse_site({**GIVEN, **changes})
