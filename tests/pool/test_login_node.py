"""A login node that asks for a second factor, and one with no internet."""

import shutil
from zipfile import ZipFile

import pytest

from plugins.module_utils.site.interpreters import describe
from plugins.module_utils.site.wheelhouse import needs_of
from plugins.plugin_utils.ssh_login import Login, try_login
from plugins.plugin_utils.wheelhouse import packages_for
from tests.command import ROOST, environment
from tests.login_nodes import CODE, login_node
from tests.support import DEMO, clean_environment, run

# One of Ansible's own modules in a role of Roost's, as in those that provision a site.
PING = [{"import_role": {"name": "roost.matlab.roost"}}, {"ping": {}}, {"ping": {}}]


@pytest.fixture
def node():
    with login_node() as made:
        yield made


def share(node):
    node.configure(f"ControlMaster auto\nControlPath {node.folder}/sockets/%r")


def test_one_login_with_a_second_factor_serves(node, tmp_path):
    project = shutil.copytree(DEMO, tmp_path / "study")

    def status():
        return node.as_the_user(*ROOST, "status", "-i", node.inventory, cwd=project, env=environment())

    login = Login("campus", args=f"-F {node.config}")
    node.variables |= {"roost_runtimes": {"octave": {"engine": "octave", "root": "/usr"}}}
    node.variables |= {"roost_default_runtime": "octave", "ansible_connection": "ssh"}
    with node.listening(second_factor=True):
        refused = status()
        assert refused.status == 4, refused.output
        assert "campus asks for a second factor" in refused.words
        assert "Host campus ControlMaster auto ControlPath" in refused.words

        share(node)
        assert "No shared connection is open. Please log in once with `ssh campus`" in try_login(login).remedy
        asking = {"SSH_ASKPASS": str(node.program("token", f"echo {CODE}")), "SSH_ASKPASS_REQUIRE": "force"}
        log_in = "ssh -o ControlPersist=10m campus true >/dev/null 2>&1"
        node.as_the_user("sh", "-c", log_in, env=clean_environment(**asking)).succeeded()

        assert try_login(login).works
        served = status()
        assert served.status == 3, served.output  # its task is pending
        node.play(PING).succeeded()
        assert node.logins == 1


def test_with_no_connection_of_the_users_open_ansible_shares_its_own(node):
    share(node)
    with node.listening(second_factor=False):
        node.play(PING).succeeded()
        assert node.logins == 1


@pytest.mark.long
def test_a_host_with_no_network_and_no_ensurepip_gets_its_packages_from_the_controller(node, tmp_path, monkeypatch):
    node.cut_off()
    node.program("sbatch", "")
    node.program("condor_version", "echo '$CondorVersion: 24.0.22 $'")
    wheelhouse, python = tmp_path / "wheel house", node.home / ".roost/python/bin/python"
    node.variables["roost_scheduler"] = "slurm"
    assert "set roost_wheelhouse to a folder on the controller" in node.provision().failed().words

    node.variables["roost_wheelhouse"] = str(wheelhouse)
    assert (node.provision("--check").succeeded().changed, wheelhouse.exists()) == (1, False)
    node.provision().succeeded()
    node.variables["roost_scheduler"] = "htcondor"
    assert "Add htcondor>=24.0,<=24.0.22" in node.provision().succeeded().words
    program = "import scipy.io, matio, htcondor2; print(htcondor2.version())"
    assert "$CondorVersion: 24.0." in run(python, "-c", program, user=node.user, cwd="/").succeeded().output

    assert len(list(wheelhouse.glob("htcondor-24.0.*.whl"))) == 1
    kept = wheelhouse.rename(tmp_path / "kept")
    assert (node.provision().succeeded().changed, wheelhouse.exists()) == (0, False)
    assert not list(node.home.glob(".roost/.wheels-*"))

    monkeypatch.setenv("PIP_NO_INDEX", "1")  # a full one needs no index on the controller either
    with (
        packages_for(needs_of({describe("/usr/bin/python3").version: ["mat-io"]}, []), kept, "") as archive,
        ZipFile(archive) as sent,
    ):
        assert {"mat_io", "scipy", "htcondor"} & {name.split("-")[0] for name in sent.namelist()} == {"mat_io", "scipy"}
