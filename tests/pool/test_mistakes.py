"""Mistakes stop the play before it has changed anything, even on a new machine."""

import shutil

import pytest

from tests.support import DEMO, Site


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("outputs:", "outptus:", "roost_campaigns.overlap: unknown key 'outptus'. Did you mean 'outputs'?"),
        ("roost_campaigns:", "roost_campains:", "unknown key 'roost_campains'. Did you mean 'roost_campaigns'?"),
        ("source: src", "source: srcs", "roost_apps.overlap.source: found no folder at {}/srcs. Did you mean 'src'?"),
        ("entry: window_overlap", "entry: window_overlaps", "found no function 'window_overlaps'"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    folder = shutil.copytree(DEMO, tmp_path / "project")
    (folder / "roost.yml").write_text((DEMO / "roost.yml").read_text().replace(old, new))
    site = Site(tmp_path)
    assert message.format(folder) in site.play(roost_project=str(folder)).failed().output
    assert not site.home.exists()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("roost_project=no/such", "no folder at"),
        ("roost_project=docs", "found no roost.yml in"),
        ("roost_projekt=docs", "Unknown variable 'roost_projekt'. Did you mean 'roost_project'?"),
        ("roost_submit_host=elsewhere", "expected a host of the group roost_submit (localhost), found elsewhere"),
        ("roost_home=", "roost_home: expected a folder on the submit host"),
        ("{roost_home: }", "roost_home: expected a folder on the submit host"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, setting, message):
    site = Site(tmp_path)
    assert message in site.play("-e", setting).failed().output
    assert not site.home.exists()


def test_a_blank_setting_counts_as_not_set(tmp_path):
    blank = dict.fromkeys(("roost_project", "roost_run_as", "personal_pool_debian_suite"))
    output = Site(tmp_path).play("--check", personal_pool_source="debian", **blank).succeeded().output
    assert "Debian trixie's packages" in " ".join(output.split())
    assert "There are no campaigns" in output


def test_a_blank_project_name_is_the_folders(demo):
    demo.run(roost_project_name=None).succeeded()
    assert demo.results.is_relative_to(demo.workspace)
