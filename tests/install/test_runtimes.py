"""What the runtimes need from the network: Debian's package names, and conda-forge's Octave."""

import json

import pytest
import yaml

from plugins.module_utils.site import debs
from plugins.module_utils.spec.runtimes import Runtime
from plugins.plugin_utils.runtime_packages import runtime_packages
from tests.doubles import served
from tests.support import BIN, clean_environment, open_folder, run


def play(folder, role, *arguments, **variables):
    (folder / "play.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "roles": [role]}]))
    extra = json.dumps({"ansible_python_interpreter": "/usr/bin/python3", **variables})
    local = ["-i", "localhost,", "-c", "local", "-e", extra]
    return run(BIN / "ansible-playbook", *local, folder / "play.yml", *arguments).succeeded()


@pytest.mark.parametrize(("major", "suite"), [("12", "bookworm"), ("13", "trixie")])
def test_debian_has_every_package(major, suite, tmp_path):
    """Each must be a real package, not a virtual one, and all must fit together. None is downloaded."""
    names = runtime_packages([Runtime("any", "matlab_runtime", root="/any")], "Debian", major, suite)
    apt_get = debs.private_apt(tmp_path, suite)
    planned = run(*apt_get, "--simulate", "install", *names).succeeded().output
    assert set(names) - {line.split()[1] for line in planned.splitlines() if line.startswith("Inst ")} == set()


def test_the_role_asks_the_package_manager_for_them(tmp_path):
    """On a host that says it is RHEL 9, whose package manager is a module that writes down what it is asked."""
    (tmp_path / "library").mkdir()
    (tmp_path / "library/recorder.py").write_text(
        f'#!/bin/sh\n# WANT_JSON\ncp "$1" {tmp_path}/asked.json; echo \'{{"changed": true}}\'\n'
    )
    facts = {"os_family": "RedHat", "distribution_major_version": "9", "distribution_release": "Plow"}
    variables = {
        "ansible_facts": facts,
        "ansible_package_use": "ansible.legacy.recorder",
        "roost_runtimes": {"R2025b": {}},
    }
    play(tmp_path, "roost.matlab.runtime_libraries", **variables)
    assert {"libXt", "libxcrypt-compat"} < set(json.loads((tmp_path / "asked.json").read_bytes())["name"])


def test_shared_runtimes_from_python_3_9_are_there_for_all(bare_python_3_9):
    with open_folder() as folder, served(folder / "mirror") as mirror:
        prefix = folder / "shared"
        mirror.publish("R2021b", 7)
        variables = {
            "ansible_python_interpreter": str(bare_python_3_9),
            "roost_runtimes": {
                "octave": {"engine": "octave", "prefix": str(prefix)},
                "R2021b": {"update": 7, "prefix": str(prefix)},
            },
            "roost_runtime_mirror": mirror.url,
            "roost_accept_matlab_license": True,
            "runtime_free_space": "1MB",
        }
        assert play(folder, "roost.matlab.runtime", "--check", **variables).changed == 1
        assert not prefix.exists()
        assert [play(folder, "roost.matlab.runtime", **variables).changed for _run in range(2)] == [1, 0]

        env = clean_environment(OCTAVE_HOME=str((prefix / "octave").resolve()), HOME="/nonexistent")
        octave = [prefix / "octave/bin/octave", "--no-window-system", "--no-history", "--eval", "disp(mean([1 3]))"]
        assert run(*octave, env=env, user="nobody", cwd="/").succeeded().output.endswith("2\n")
        assert "Update 7" in run("cat", prefix / "v911/VersionInfo.xml", user="nobody", cwd="/").succeeded().output
