"""One install on the oldest ansible-core that the collection allows, and the other on the newest."""

import json
import os
import shutil

import yaml

from plugins.module_utils.site.pythons import make_conda_environment, make_environment, pip_install
from tests.pages import blocks
from tests.support import ROOT, Site, clean_environment, open_folder, pool_processes, run

OLDEST = yaml.safe_load((ROOT / "meta/runtime.yml").read_bytes())["requires_ansible"].removeprefix(">=")
NEWEST, ITS_PYTHON = "2.22.0", "3.14"
CHANNEL = os.environ.get("ROOST_CONDA_CHANNEL", "conda-forge")


class Controller:
    """An account with ansible-core and nothing else, in an empty folder with no ansible.cfg."""

    def __init__(self, environment, folder):
        self.environment, self.folder = environment, folder
        self.collection = folder / "collections/ansible_collections/roost/matlab"
        self.env = clean_environment(ANSIBLE_HOME=str(folder))
        folder.mkdir()

    def run(self, program, *arguments):
        return run(self.environment / "bin" / program, *arguments, cwd=self.folder, env=self.env).succeeded()

    def install(self, source, checkout):
        self.run("ansible-galaxy", "collection", "install", source)
        shutil.rmtree(checkout)
        assert not (self.collection / "tests").exists()
        pip_install(self.environment, ["-r", str(self.collection / "meta/requirements.txt")])

    def play(self, playbook, site, *arguments):
        settings = {"roost_home": str(site.home), "roost_run_as": site.owner or ""}
        return self.run("ansible-playbook", playbook, "-e", json.dumps(settings), *arguments)

    def follow_the_manual(self):
        examples = {block.language: block.text for block in blocks(ROOT / "docs/installing.md")}
        (self.folder / "ansible.cfg").write_text(examples["ini"].replace("~/.ansible", str(self.folder)))
        (self.folder / "own.yml").write_text(examples["yaml"])

    def starts_a_project(self):
        folder = shutil.copytree(self.collection / "scenarios/window_overlap/src", self.folder / "own")
        self.run("ansible-playbook", "roost.matlab.init", "-e", "roost_project=own")
        schema = self.collection / "meta/roost.schema.json"
        assert schema.is_file()
        assert schema.as_uri() in (folder / "roost.yml").read_text()

    def gets_a_checked_answer_once(self):
        shutil.copytree(self.collection / "scenarios/window_overlap", self.folder / "study")
        with open_folder() as folder:
            site = Site(folder)
            inventory = self.collection / "inventory/local"
            try:
                first = self.play("roost.matlab.site", site, "-i", inventory, "-e", "roost_project=study")
                assert "overlap in result.mat, 4,096 entries: class, shape, finite, reference" in first.output
                assert (site.home / "study/results/overlap/n=64/result.mat").is_file()
                self.follow_the_manual()
                assert self.play("own.yml", site).changed == 0
                summary = json.loads((self.folder / "roost-reports/overlap/summary.json").read_bytes())
                assert (summary["verified"], summary["submitted"]) == (1, 0)
            finally:
                self.play("roost.matlab.teardown", site, "-i", inventory)
            assert pool_processes(site.home) == []
        return first


def test_from_git_on_the_oldest_ansible(repository, tmp_path):
    make_environment(tmp_path / "python", [f"ansible-core=={OLDEST}"], CHANNEL)
    controller = Controller(tmp_path / "python", tmp_path / "empty")
    controller.install(f"git+{repository.as_uri()}", repository)
    controller.starts_a_project()
    controller.gets_a_checked_answer_once()


def test_from_the_tarball_on_the_newest_ansible(repository, tarball, tmp_path):
    make_conda_environment(tmp_path / "python", [f"python={ITS_PYTHON}", "pip"], CHANNEL)
    pip_install(tmp_path / "python", [f"ansible-core~={NEWEST}"])
    controller = Controller(tmp_path / "python", tmp_path / "empty")
    controller.install(tarball, repository)
    controller.starts_a_project()
    first = controller.gets_a_checked_answer_once()
    assert "WARNING" not in first.output, first.output
