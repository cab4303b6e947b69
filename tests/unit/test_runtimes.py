"""Runtimes' settings, trees and packages."""

import shutil
from pathlib import Path

import pytest

from plugins.module_utils.apps import installations
from plugins.module_utils.errors import RoostError
from plugins.module_utils.site.downloads import public
from plugins.module_utils.site.runtime_installer import source_of
from plugins.module_utils.spec import releases
from plugins.module_utils.spec.runtimes import parse_runtimes
from plugins.plugin_utils.runtime_packages import runtime_packages
from tests.doubles.trees import lay_out, write


def runtime(name, **settings):
    return parse_runtimes({name: settings})[name]


@pytest.mark.parametrize(
    ("release", "version", "directory"),
    [
        ("R2016a", "9.0.1", "v901"),
        ("R2016b", "9.1", "v91"),
        ("R2021a", "9.10", "v910"),
        ("R2021b", "9.11", "v911"),
        ("R2022a", "9.12", "v912"),
        ("R2022b", "9.13", "R2022b"),
        ("R2023b", "23.2", "R2023b"),
        ("R2031a", "31.1", "R2031a"),
    ],
)
def test_each_release_has_its_names(release, version, directory):
    assert (releases.version(release), releases.of_version(version)) == (version, release)
    assert runtime(release, prefix="/p").folder == Path("/p", directory)


@pytest.mark.parametrize("version", ["7.14", "9.0", "22.1", "25.3", "debug", ""])
def test_other_versions_are_no_release(version):
    assert releases.of_version(version) is None


def test_the_address_follows_from_release_and_update():
    assert source_of(runtime("R2025b", update=2), "") == (
        "https://ssd.mathworks.com/supportfiles/downloads/R2025b/Release/2/deployment_files/installer/complete/"
        "glnxa64/MATLAB_Runtime_R2025b_Update_2_glnxa64.zip"
    )
    assert source_of(runtime("R2018b"), "http://m/x/?key=1") == (
        "http://m/x/R2018b/deployment_files/R2018b/installers/glnxa64/MCR_R2018b_glnxa64_installer.zip?key=1"
    )
    assert source_of(runtime("R2025b", installer="file:///a.zip"), "http://m") == "/a.zip"


@pytest.mark.parametrize(
    ("raw", "said"),
    [
        ({"new": {}}, "expected a release such as R2025b"),
        ({"R2015b": {}}, "from R2016a on"),
        ({"x": {"release": "2025b"}}, "x.release: expected a release"),
        ({"R2025b": {"release": "R2025a"}}, "as its name says"),
        ({"R2025b": {"update": True}}, "update's number"),
        ({"R2025b": {"updat": 1}}, "Did you mean 'update'?"),
        ({"R2018b": {"update": 1}}, "from R2019a on"),
        ({"R2025b": {"root": "/a", "prefix": "/b"}}, "found both"),
        ({"R2025b": {"prefix": "/a:b"}}, "absolute path without"),
        ({"R2025b": {"checksum": "abc"}}, "sha256:"),
        ({"R2025b": {"seats": 2}}, "found seats"),
        ({"m": {"engine": "matlab"}}, "'root' is missing"),
        ({"o": {"engine": "octave", "update": 1}}, "takes root, prefix"),
        ({"R2025b": {"update": 1}, "b": {"release": "R2025b", "update": 2}}, "another prefix"),
    ],
)
def test_mistakes_are_named(raw, said):
    with pytest.raises(RoostError, match="roost_runtimes") as error:
        parse_runtimes(raw)
    assert said in str(error.value)


@pytest.mark.parametrize(
    "address", ["u:secret@h/a", "u:secret/x@h/a", "u:secret?x@h/a", "h/a?t=secret", "h?t=x@secret"]
)
def test_credentials_are_never_shown(address):
    assert "secret" not in public(f"https://{address}") + repr(runtime("R2025b", installer=f"https://{address}"))
    with pytest.raises(RoostError) as error:
        runtime("R2025b", installer=f"ftp://{address}")
    assert "secret" not in str(error.value)


def test_a_tree_is_known_by_its_record_or_else_its_library(tmp_path):
    new, old = lay_out(tmp_path / "new [1]", "R2025b", 2), lay_out(tmp_path / "old", "R2016a", 0)
    assert installations.inspect(new) == installations.Installation(new, "R2025b", 2, "25.2.0.1000002")
    assert installations.inspect(old) == installations.Installation(old, "R2016a", None, "9.0.1")


def test_what_a_tree_lacks(tmp_path):
    lay_out(tmp_path, "R2025b", 0)
    library = tmp_path / "runtime/glnxa64/libmwmclmcrrt.so.25.2"
    library.rename(library.with_suffix(".1"))
    shutil.rmtree(tmp_path / "sys")
    assert installations.inspect(tmp_path).missing == ("runtime/glnxa64/libmwmclmcrrt.so.25.2", "sys/os/glnxa64")
    write(tmp_path / "VersionInfo.xml", "<MathWorks_ver")
    assert installations.inspect(tmp_path).missing == ("VersionInfo.xml", "sys/os/glnxa64")


@pytest.mark.parametrize("given", [".", "v911/runtime", "v911/runtime/glnxa64"])
def test_a_root_that_is_a_level_off(tmp_path, given):
    lay_out(tmp_path / "v911", "R2021b", 7)
    with pytest.raises(RoostError, match=rf"roost_runtimes.old.root: .* Did you mean {tmp_path}/v911\?"):
        installations.find(runtime("old", root=str(tmp_path / given)))


def test_a_root_must_be_what_its_entry_says(tmp_path):
    root = str(lay_out(tmp_path, "R2025b", 1))
    assert installations.find(runtime("any", root=root)).title == "R2025b Update 1"
    with pytest.raises(RoostError, match="expected R2025b Update 2, found R2025b Update 1"):
        installations.find(runtime("R2025b", root=root, update=2))
    with pytest.raises(RoostError, match=r"expected full MATLAB, but .* lacks bin/matlab"):
        installations.find(runtime("m", engine="matlab", root=root))
    write(tmp_path / "bin/matlab", "", 0o755)
    shutil.rmtree(tmp_path / "runtime")  # MATLAB without the Compiler
    assert installations.find(runtime("m", engine="matlab", root=root, seats=2)).release == "R2025b"
    assert installations.find(runtime("R2025b", prefix=root)) is None


def test_the_library_path():
    assert installations.library_path(Path("/r")) == (
        "/r/runtime/glnxa64:/r/bin/glnxa64:/r/sys/os/glnxa64:/r/extern/bin/glnxa64:/r/sys/opengl/lib/glnxa64"
    )


@pytest.mark.parametrize(
    ("release", "system", "present", "absent"),
    [
        ("R2023b", ("Debian", "22", "jammy"), {"libxt6", "libodbc2"}, {"libxt6t64", "x11-xkb-utils"}),
        ("R2025b", ("Debian", "24", "noble"), {"libxt6t64", "x11-xkb-utils"}, {"libodbc2", "libopengl0"}),
        ("R2031a", ("Debian", "13", "trixie"), {"libopengl0", "unzip"}, {"libxt6"}),
        ("R2025b", ("RedHat", "8", "Ootpa"), {"libXt", "libxcrypt"}, {"libxcrypt-compat"}),
        ("R2025b", ("RedHat", "9", "Plow"), {"libxcrypt-compat", "zlib"}, {"unixODBC"}),
        ("R2025b", ("RedHat", "10", "Coughlan"), {"zlib-ng-compat"}, {"zlib"}),
    ],
)
def test_packages_fit_the_release_and_the_system(release, system, present, absent):
    assert set(runtime_packages([runtime(release)], *system)) & (present | absent) == present


def test_only_mathworks_runtimes_need_a_known_system():
    assert runtime_packages([runtime("o", engine="octave")], "Suse", "15", "5") == []
    with pytest.raises(RoostError, match=r"found Suse 15.*runtime_libraries_packages"):
        runtime_packages([runtime("R2025b")], "Suse", "15", "5")
