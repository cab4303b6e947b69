"""`make demo`, by people who have just cloned the project."""

import json
import pwd
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.repositories import copy_tree
from tests.support import clean_environment, open_folder, pool_processes, run, snapshot


@pytest.fixture(params=["with Octave", "without Octave"])
def path(request):
    """A PATH of the system's programs, but for sudo and perhaps Octave."""
    hidden = ("sudo", "condor_") + (("octave",) if request.param == "without Octave" else ())
    with open_folder() as links:
        for program in (*Path("/usr/bin").iterdir(), *Path("/usr/sbin").iterdir()):
            if not program.name.startswith(hidden) and not (links / program.name).is_symlink():
                (links / program.name).symlink_to(program)
        yield links


@dataclass
class Newcomer:
    checkout: Path
    home: Path
    env: dict
    user: str | None = None
    setting: str = ""

    def shell(self, command):
        return run("/bin/sh", "-c", command, cwd=self.checkout, env=self.env, user=self.user).succeeded()

    def sees_a_forecast_and_no_change(self, python):
        words = self.shell(f"make demo PYTHON={python} ARGS='--check {self.setting}'").words
        assert "Unpack HTCondor" in words
        assert f"Start a personal HTCondor pool in {self.home}/.roost/pool" in words
        assert "Would submit 1 task of overlap (new): n=64" in words
        assert not self.home.exists()
        assert not (self.checkout / "roost-reports").exists()

    def gets_a_checked_answer_once(self):
        try:
            output = self.shell(f"make demo ARGS='{self.setting}'").output
            assert "overlap in result.mat, 4,096 entries: class, shape, finite, reference" in output
            assert "WARNING" not in output
            assert (self.home / ".roost/octave").exists() != Path(self.env["PATH"], "octave").exists()
            assert (self.home / "window_overlap/results/overlap/n=64/result.mat").stat().st_uid != 0

            before = snapshot(self.home)
            assert self.shell(f".venv/bin/ansible-playbook site.yml {self.setting}").changed == 0
            assert json.loads((self.checkout / "roost-reports/overlap/summary.json").read_bytes())["submitted"] == 0
            assert snapshot(self.home) == before
            assert pool_processes(self.home)
        finally:
            self.shell(f".venv/bin/ansible-playbook playbooks/teardown.yml {self.setting}")
        assert pool_processes(self.home) == []


def test_root(path, account_name, tmp_path):
    """The clone lies where the jobs' account cannot read it, as it would in root's home."""
    home = Path("/var/lib", account_name, "roost")
    root = Newcomer(
        copy_tree(tmp_path), home, clean_environment(PATH=str(path)), setting=f"-e roost_run_as={account_name}"
    )
    root.sees_a_forecast_and_no_change("python3")
    assert account_name not in [account.pw_name for account in pwd.getpwall()]
    root.gets_a_checked_answer_once()


def test_an_ordinary_user(path, new_user, bare_python_3_9):
    own = Path(pwd.getpwnam(new_user).pw_dir)
    checkout = copy_tree(own / "my clone")
    run("chown", "-R", f"{new_user}:", checkout).succeeded()
    env = clean_environment(PATH=str(path), HOME=str(own), USER=new_user, LOGNAME=new_user)
    user = Newcomer(checkout, own / "roost", env, new_user)
    user.sees_a_forecast_and_no_change("python3" if (path / "octave").exists() else bare_python_3_9)
    user.gets_a_checked_answer_once()
