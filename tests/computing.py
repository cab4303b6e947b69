"""A simulation whose results show all that reached their tasks, so that a test can tell a wrong one."""

import hashlib
import json
import os
import re
import shlex
import tarfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from unittest import mock

from plugins.module_utils.spec.values import as_text
from tests.simulation import Simulation


class Killed(BaseException):
    pass


@contextmanager
def killed_at(number):
    """The step ends before it has made this many changes to the disk. The list says whether it has."""
    calls, was_killed = count(1), []

    def counting(real):
        def call(*arguments, **named):
            if was_killed or next(calls) == number:
                was_killed.append(True)
                raise Killed
            return real(*arguments, **named)

        return call

    patches = {name: counting(getattr(os, name)) for name in ("rename", "replace", "unlink")}
    with suppress(Killed), mock.patch.multiple(os, **patches):
        yield was_killed


def result_of(code, arguments, seed, label, parents):
    """All have one length, so that neither size nor time tells two apart."""
    reached = [code, arguments, seed, label if "ROOST_LABEL" in code else None, sorted(parents.items())]
    return hashlib.sha256(json.dumps(reached).encode()).hexdigest()


class Study(Simulation):
    """Code with the word `typo` fails. `started` has each task that has been submitted, with what it would give."""

    def __init__(self, folder, **campaigns):
        super().__init__(folder, **campaigns)
        self.started, self._due = [], {}
        submit = self.scheduler.submit

        def noting(batch):
            ids = submit(batch)
            for number in range(batch.jobs):
                name = f"{batch.tag}/{number}"
                self._due[name] = dict(zip(self.scheduler.tasks[name], _results(batch, number), strict=True))
                self.started += self._due[name].items()
            return ids

        self.scheduler.submit = noting

    def end(self, name):
        """Return the results that the job has delivered."""
        if self.scheduler.jobs[name].state.value == "leaving":
            del self.scheduler.jobs[name]
            return []
        due = self._due[name]
        fails, began = [task for task in due if not due[task]], time.time() - 0.01  # so it has ended by now
        self.scheduler.deliver(name, began=began, fails=fails, output=lambda task: due[task] or "")
        return list(filter(None, due.values()))

    def settle(self, told=None):
        while self.scheduler.jobs:
            for name in self.scheduler.queued():
                self.end(name)
            told = self.step()
        return told

    def converge(self, *arguments, **options):
        """Return the tasks that ran. `told` has the last outcome."""
        before = len(self.started)
        self.told = self.settle(self.run(*arguments, **options))
        self.check(self.told)
        return sorted(task for task, result in self.started[before:])

    def published(self):
        folders = self.workspace.all_results.glob("*/*")
        return {f"{each.parent.name}/{each.name}": (each / "out").read_text() for each in folders}

    def check(self, told):
        """Each verified result is what its task would give today."""
        code, published = (self.folder / "task.sh").read_text(), self.published()
        for name, rows in told["rows"].items():
            assert len({row["seed"] for row in rows}) == len(rows)
            for row in (row for row in rows if row["state"] == "verified"):
                texts = {key: as_text(value) for key, value in row["params"].items()}
                arguments = [each.format(**texts) for each in self.campaigns[name].get("args", ())]
                parents = {f"{each}/out": published[each] for each in self._parents(name, row, told)}
                expected = result_of(code, arguments, row["seed"], row["label"], parents)
                assert published[f"{name}/{row['label']}"] == expected, f"{name}/{row['label']}"

    def _parents(self, name, child, told):
        for need in self.campaigns[name].get("needs", ()):
            for row in told["rows"][need["campaign"]]:
                if all(row["params"][key] == child["params"][key] for key in need.get("match", ())):
                    assert row["state"] == "verified"
                    yield f"{need['campaign']}/{row['label']}"


def _results(batch, number):
    """From the job's own files."""
    with tarfile.open(batch.app) as app:
        (code,) = (app.extractfile(each).read().decode() for each in app.getmembers() if each.name.endswith("task.sh"))
    calls = re.findall(r"arguments=\((.*)\); variables=\((.*)\); }", (batch.folder / f"{number}.sh").read_text())
    for slot, (arguments, variables) in enumerate(calls):
        given, parents = dict(each.split("=", 1) for each in shlex.split(variables)), {}
        if (layout := batch.folder / f"{number}.in/{slot}.tar").exists():
            with tarfile.open(layout) as folder:
                links = [each for each in folder if each.issym() and each.name.endswith("/out")]
                parents = {each.name: layout.with_name(os.path.basename(each.linkname)).read_text() for each in links}
        result = result_of(code, shlex.split(arguments), int(given["ROOST_SEED"]), given["ROOST_LABEL"], parents)
        yield None if "typo" in code else result


def pipeline(folder):
    sweep = {"n": [1, 2, 3]}
    study = Study(
        folder,
        fit={"sweep": dict(sweep), "params": {"rate": 1}, "args": ["{n}", "{rate}"], "pack": 1},
        refine={"sweep": dict(sweep), "needs": [{"campaign": "fit", "match": ["n"]}], "pack": 1},
        merge={"needs": [{"campaign": "refine"}]},
    )
    assert len(study.converge()) == 7
    return study


def replicates(folder, **settings):
    study = Study(folder, fit={"sweep": {"n": [1, 2], "rep": [1, 2]}, "args": ["{n}"], **settings})
    assert len(study.converge()) == 4
    return study


def by_point(study, name="fit"):
    """The seed and the result of each task, by its n and rep."""
    published, rows = study.published(), study.told["rows"][name]
    return {
        (row["params"]["n"], row["params"]["rep"]): (row["seed"], published[f"{name}/{row['label']}"]) for row in rows
    }


def notices(told, name):
    return {notice["cause"]: notice["detail"] for notice in told["campaigns"][name]["notices"]}
