"""A campaign whose tasks come from `files`."""

import os
import time

import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.tasks.inputs import expand
from tests.simulation import Simulation


def make(folder, *names):
    for name in names:
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(os.fsencode(name))


class Lab(Simulation):
    """The campaign `c`, and data on the submit host."""

    def __init__(self, folder):
        super().__init__(folder)
        self.data = folder / "data"
        self.data.mkdir()

    def define(self, *patterns, rows=None, **settings):
        files = {name: f"{self.data}/{each}" for name, each in zip(("scan", "mask", "log"), patterns, strict=False)}
        self.campaigns["c"] = {"files": files, **settings}
        if rows:
            (self.folder / "t.csv").write_text(rows)
            self.campaigns["c"].setdefault("table", "t.csv")

    def expansion(self, *patterns, **settings):
        self.define(*patterns, **settings)
        snapshot = self._snapshot()
        return expand(snapshot.project.campaigns["c"], snapshot.manifest)

    def labels(self, *patterns, **settings):
        return [task.label for task in self.expansion(*patterns, **settings).tasks()]

    def refusal(self, *patterns, **settings):
        with pytest.raises(RoostError) as error:
            self.labels(*patterns, **settings)
        return str(error.value).replace(f"{self.data}/", "")

    def converge(self):
        """Return the tasks that ran."""
        before, self.told = set(self.scheduler.tasks), self.run()
        self.told = self.finish(began=time.time() - 60) or self.told
        return sorted(task for job, tasks in self.scheduler.tasks.items() if job not in before for task in tasks)

    def states(self):
        return {row["label"]: row["state"] for row in self.told["rows"]["c"]}
