"""Reading a compiled app, and choosing its runtime."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from plugins.module_utils.apps.compiled import Compiled, read_compiled
from plugins.module_utils.apps.installations import Installation
from plugins.module_utils.apps.runtime_selection import choose_runtime
from plugins.module_utils.errors import RoostError
from plugins.module_utils.spec.apps import App
from plugins.module_utils.spec.runtimes import Runtime, parse_runtimes
from tests.doubles.trees import version_info

APP, RELAXED = App("a"), App("a", allow_older_update=True)
BUILD = Compiled("R2025b", 2)
MANIFEST = (
    '<manifest license_number="40414243" mcr-release-version="0"><function id="F_g"><name>g</name></function>'
    '<function id="F_f"><name>f</name><inputs><param name="a"/><param name="b"/></inputs>'
    '<outputs><param name="out"/></outputs></function><configuration><main-function ref="F_f"/>'
    '<function ref="F_f"/></configuration></manifest>'
)


def archive(release="R2025b", update=2, manifest=MANIFEST):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as zipped:
        zipped.writestr(".META/manifest.xml", manifest)
        zipped.writestr(
            "metadata/mwcoreProperties.xml",
            '<mwcoreProperties xmlns="http://schemas.mathworks.com/package/2012/coreProperties">'
            f"<matlabRelease>{release}</matlabRelease></mwcoreProperties>",
        )
        if update is not None:
            zipped.writestr("metadata/mwcorePropertiesReleaseInfo.xml", version_info(release, update))
    return stream.getvalue()


def offered(**trees):
    return {
        Runtime(name, "matlab_runtime", prefix=f"/mcr, {name}"): Installation(Path("/t"), *described)
        for name, described in trees.items()
    }


@pytest.mark.parametrize(
    ("start", "platform", "update"),
    [(b"\x7fELF", "linux", None), (b"MZ\x90", "windows", 0), (b"\xcf\xfa\xed\xfe", "macos", 9), (b"", None, 2)],
)
def test_a_build_describes_itself(tmp_path, start, platform, update):
    (tmp_path / "app").write_bytes(start + archive(update=update))
    assert read_compiled(tmp_path / "app") == Compiled("R2025b", update, platform, "f", ("a", "b"))


def test_an_archive_may_lie_beside_its_executable(tmp_path):
    (tmp_path / "app").write_bytes(b"\x7fELF")
    (tmp_path / "app.ctf").write_bytes(archive())
    assert read_compiled(tmp_path / "app").platform == "linux"


@pytest.mark.parametrize(
    ("name", "contents", "said"),
    [
        ("run_app.sh", b"#!/bin/sh", r"found a script. Name /.*/app\."),
        ("empty", b"", "no whole archive"),
        ("cut", b"\x7fELF" + archive()[:-30], "no whole archive"),
        ("damaged", archive(manifest=MANIFEST[:40]), "no whole archive"),
        ("unnamed", archive(release="", update=None), "no whole archive"),
        ("absent", None, "could not read it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_compiled_app(tmp_path, name, contents, said):
    if contents is not None:
        (tmp_path / name).write_bytes(contents)
    with pytest.raises(RoostError, match=said) as error:
        read_compiled(tmp_path / name)
    assert "40414243" not in str(error.value)


@pytest.mark.parametrize("update", [2, 3])
def test_the_same_or_a_later_update_is_accepted(update):
    assert choose_runtime(APP, BUILD, offered(x=("R2025a", 9), y=("R2025b", update), z=("R2025b", 1))).name == "y"


@pytest.mark.parametrize(
    ("tree", "found", "name"),
    [(("R2025b", 1), "R2025b Update 1", "x"), (("R2025b", None), "R2025b", "x"), (("R2025a", 0), "R2025a", "R2025b")],
)
def test_a_refusal_names_both_sides_and_a_line_that_mends_it(tree, found, name):
    with pytest.raises(RoostError, match="built with R2025b Update 2") as error:
        choose_runtime(APP, BUILD, offered(x=tree))
    assert f"found {found} (roost_runtimes.x)" in str(error.value)
    mended = parse_runtimes(yaml.safe_load(re.search("`(.*)`", str(error.value))[1]))[name]
    assert (mended.release, mended.update, mended.prefix) == ("R2025b", 2, "/mcr, x")


def test_an_older_root_is_not_offered_for_replacement():
    old = {Runtime("R2025b", "matlab_runtime", root="/t"): Installation(Path("/t"), "R2025b", 1)}
    with pytest.raises(RoostError, match=r"Add to roost_runtimes: `R2025b-2: \{release: R2025b, update: 2"):
        choose_runtime(APP, BUILD, old)


def test_only_the_update_rule_can_be_relaxed():
    assert choose_runtime(RELAXED, BUILD, offered(x=("R2025b", 1))).name == "x"
    both = offered(x=("R2025b", 1), y=("R2025b", 2))
    assert choose_runtime(replace(RELAXED, runtime=next(iter(both))), BUILD, both).name == "y"
    with pytest.raises(RoostError, match="found R2025a"):
        choose_runtime(RELAXED, BUILD, offered(x=("R2025a", 5)))
    with pytest.raises(RoostError, match="for linux, found one for windows"):
        choose_runtime(RELAXED, Compiled("R2025b", 2, "windows"), both)


def test_the_preferred_runtime_wins_if_it_fits_and_else_the_newest():
    three = offered(x=("R2025b", 2), y=("R2025b", 4), z=("R2025b", 1))
    assert [choose_runtime(replace(APP, runtime=own), BUILD, three).name for own in three] == ["x", "y", "y"]


def test_a_build_that_names_no_update_takes_any():
    assert choose_runtime(APP, Compiled("R2017b", None), offered(x=("R2017b", None))).name == "x"


def test_a_tree_that_lacks_the_runtime_is_no_choice():
    with pytest.raises(RoostError, match="cannot run compiled apps"):
        choose_runtime(APP, BUILD, offered(x=("R2025b", 2, "25.2", ("runtime",))))
