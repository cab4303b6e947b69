from pathlib import Path

import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.site.htcondor_tree import tarball_url
from plugins.module_utils.site.prefixes import install, is_installed
from plugins.module_utils.site.submit_env import htcondor_requirement
from plugins.module_utils.store.layout import Home


@pytest.mark.parametrize(
    ("pool", "requirement"),
    [
        ((23, 9, 6), "htcondor==23.10.*"),
        ((24, 0, 22), "htcondor>=24.0,<=24.0.22"),
        ((25, 14, 1), "htcondor>=25.1,<=25.14.1"),
    ],
)
def test_the_wheel_is_of_the_pools_series(pool, requirement):
    assert htcondor_requirement(pool) == requirement


@pytest.mark.parametrize(
    ("system", "build"),
    [
        ({"ID": "ubuntu", "ID_LIKE": "debian", "VERSION_ID": "24.04"}, "Ubuntu24"),
        ({"ID": "rocky", "ID_LIKE": "rhel centos fedora", "VERSION_ID": "9.4"}, "AlmaLinux9"),
        ({"ID": "rhel", "ID_LIKE": "fedora", "VERSION_ID": "10.0"}, "AlmaLinux10"),
    ],
)
def test_the_tarball_fits_the_system(system, build):
    assert tarball_url(system, "x86_64").endswith(f"/tarball/25.0/current/condor-x86_64_{build}-stripped.tar.gz")


def test_a_system_without_a_tarball_is_named():
    with pytest.raises(RoostError, match=r"not for Arch Linux.*personal_pool_tarball_url"):
        tarball_url({"ID": "arch", "PRETTY_NAME": "Arch Linux"}, "x86_64")


def test_a_failed_install_harms_no_working_one_and_is_repaired(tmp_path):
    def fail(tree):
        (tree / "half").touch()
        raise RoostError("cut")

    link = tmp_path / "tool"
    install(link, 1, lambda tree: (tree / "one").touch())
    with pytest.raises(RoostError):
        install(link, 2, fail)
    assert (is_installed(link, 1), is_installed(link, 2)) == (True, False)

    install(link, 2, lambda tree: (tree / "two").touch())
    assert [path.name for path in tmp_path.glob("tool-*/*")] == ["two"]
    assert (link / "two").exists()


def test_any_project_name_gets_a_plain_folder_of_its_own():
    names = ["study", "a b", "a,b", "a_b", ".roost", "..", "x/y", "$(X)", "é" * 300]
    folders = [Home(Path("/h")).project(name).root for name in names]
    assert folders[0] == Path("/h/study")
    assert len(set(folders)) == len(names)
    assert all(folder.parent == Path("/h") and folder.name[0] != "." and Home(folder) for folder in folders)


@pytest.mark.parametrize("path", ["relative", "/with space", "/a,b", "/$(X)"])
def test_a_home_that_htcondor_would_misread_is_refused(path):
    with pytest.raises(RoostError, match="roost_home: expected"):
        Home(Path(path))
