"""The project that is timed: tasks of a few milliseconds, each checked against a reference."""

import shutil
from functools import cache

from tests.bench.measuring import peak_memory, seconds
from tests.support import ROOT, Project, clean_environment, pool_processes, run

TINY = ROOT / "tests/projects/tiny"
NEVER = "MY.Never =?= true"  # requirements that leave a job idle
_LONGEST = 3 * 3600


class Study(Project):
    def __init__(self, site, name, tasks):
        super().__init__(site, TINY, site.folder / name)
        self.tasks = self.campaign["sweep"]["n"]["to"] = tasks
        del self.campaign["resources"]["time"], self.campaign["pack"]

    def play(self, **variables):
        """All of site.yml, unless `playbook` names another."""
        command = self.site.command(**self.arguments(**variables))
        return run(*command, env=clean_environment(), timeout=_LONGEST).succeeded()

    def play_converged(self):
        assert self.play().changed == 0
        assert (self.summary["verified"], self.summary["submitted"]) == (self.tasks, 0)

    def leave_idle(self):
        self.campaign["resources"]["htcondor"] = {"requirements": NEVER}
        self.play(roost_wait=False)

    def follower(self):
        return pool_processes(self.workspace / "follower")


class Studies:
    def __init__(self, site):
        self.site = site
        self.finished = cache(self._finish)

    def _finish(self, tasks):
        study = Study(self.site, f"finished-{tasks}", tasks)
        with peak_memory(study.follower, every=0.5) as peak:
            study.seconds = seconds(study.play)
        study.megabytes = peak.megabytes
        assert study.summary["verified"] == tasks
        return study

    def scratch(self, name):
        """A folder of the jobs' account, with the tasks' code in it."""
        folder = shutil.copytree(TINY / "src", self.site.folder / name)
        if self.site.owner:
            shutil.chown(folder, self.site.owner)
        return folder
