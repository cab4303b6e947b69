"""The job that tries one runtime on a worker, and the verdict on what it delivers.

It goes the way of any task, through the wrapper and the dispatcher. Its entry is a built-in function, which every
compiled app can call, so that MATLAB Runtime can be tried without MATLAB Compiler.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..campaign import endings
from ..campaign.delivery import unpack
from ..campaign.jobfiles import Call, job_files, new_batch_folder
from ..campaign.orders import Wish
from ..campaign.verdicts import FAILED, LOADS, PASSED, UNTESTED, Verdict
from ..campaign.wanted import Wanted, want
from ..disk import digest
from ..engines import trees
from ..engines.builds import variants
from ..errors import RoostError
from ..home import Home, Workspace, new_tag
from ..schedulers.base import Batch
from ..spec.resources import Resources
from ..spec.runtimes import Runtime

_SYSTEM = [[[4.0, -2.0, 1.0], [3.0, 6.0, -4.0], [2.0, 1.0, 8.0]], [[3.0], [3.0], [28.0]]]
_SOLUTION = [1.0, 2.0, 3.0]
_SECONDS = 300
_CAMPAIGN = "qualify"


def own_app(runtime: str) -> str:
    """The name of the app that the action plugin adds to the project for a runtime."""
    return f"roost_qualify_{digest(runtime)[:8]}"


@dataclass(frozen=True)
class Trial:
    runtime: Runtime
    title: str  # which release and update it is
    wanted: Wanted

    @property
    def computes(self) -> bool:
        """Otherwise it only loads the runtime's libraries."""
        return self.wanted.launch.dispatched

    @property
    def resources(self) -> Resources:
        """The least, within what the project's defaults say of accounts and workers."""
        usual = self.wanted.campaign.resources
        return replace(usual, cpus=1, memory=min(usual.memory, 2048), time=None, gpus=0, gpu_type=None, email=None)

    def batch(self, worker: str, batches: Path) -> Batch:
        tag = new_tag()
        folder = batches / tag
        new_batch_folder(folder, self.wanted.wish.shipment)
        for name, contents in job_files("0", [*map(Call, self.wanted.goals.values())], self.wanted, _SECONDS).items():
            (folder / name).touch(0o600)  # an app's environment may hold secrets
            (folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.read_bytes())
        request = replace(self.resources, only_on=[worker])
        return Batch(tag, _CAMPAIGN, folder, self.wanted.build.archive, 1, request, urgent=True)

    def judge(self, batch: Batch) -> Verdict:
        folder = batch.folder / "0"
        marks = unpack(batch.folder / "0.tar", folder, 1)
        if marks is None:
            return Verdict(UNTESTED, "its job left the queue without a result")
        if problem := endings.fault(marks, 0, folder, _SECONDS):
            if problem.cause == "license":
                return Verdict(UNTESTED, f"it got no licence: {problem.detail}")
            cause = problem.cause if self.computes or problem.cause != "exit_status" else "runtime_missing"
            return Verdict(FAILED, problem.detail, cause)
        return _check_solution(folder / "tasks/0/returns.mat") if self.computes else self._check_title(folder)

    def _check_title(self, folder: Path) -> Verdict:
        found = (folder / "0/stdout.txt").read_text("utf-8", errors="replace").strip()
        if found.startswith("R20") and found.split()[0] != self.title.split()[0]:
            return Verdict(FAILED, f"Expected {self.title}, found {found}", "runtime_mismatch")
        return Verdict(LOADS, "no calculation was tried, since no app of the project is compiled for it from source")


def make_trial(runtime: Runtime, wish: Wish, home: Home, workspace: Workspace, *, dry_run: bool) -> Trial:
    """MATLAB Runtime borrows an app of the project, if one has been compiled for it."""

    def wanted_of(app: str, cpus: int) -> Wanted:
        campaign = {"app": app, "outputs": ["returns.mat"], "resources": {"cpus": cpus}}
        variables = {**wish.variables, "campaigns": {_CAMPAIGN: campaign}}
        return want(Wish(variables, wish.shipment), _CAMPAIGN, home, workspace, dry_run=dry_run)

    def lenders() -> Iterator[Wanted]:
        for app, cpus in variants(wish.project):
            if app.is_compiled and runtime in app.candidates:
                with suppress(RoostError):  # it is not built, which the other stages report
                    yield wanted_of(app.name, cpus)

    borrowed = next((lender for lender in lenders() if lender.runtime_key == runtime.key), None)
    wanted = borrowed or wanted_of(own_app(runtime.name), 1)
    if runtime.engine == "octave":
        title = f"Octave {wanted.launch.update}"
    else:
        title = trees.inspect(runtime.folder or Path()).title
    return Trial(runtime, title, _solving(wanted) if wanted.launch.dispatched else _with_task(wanted, outputs=[]))


def _solving(wanted: Wanted) -> Wanted:
    app = replace(wanted.campaign.app, entry="mldivide", init="")
    campaign = replace(wanted.campaign, app=app, returns=["x"])
    build = replace(wanted.build, contents=wanted.build.contents.for_a_function())
    return _with_task(replace(wanted, campaign=campaign, build=build), arguments=_SYSTEM)


def _with_task(wanted: Wanted, **changes: Any) -> Wanted:
    ((label, goal),) = wanted.goals.items()
    return replace(wanted, goals={label: replace(goal, task=replace(goal.task, **changes))})


def _check_solution(path: Path) -> Verdict:
    import numpy as np
    import scipy.io

    try:
        found = np.ravel(scipy.io.loadmat(path)["x"])
        if found.shape == (len(_SOLUTION),) and np.allclose(found, _SOLUTION, rtol=1e-12, atol=0):
            return Verdict(PASSED)
    except Exception as error:  # scipy raises many kinds for a damaged file
        return Verdict(FAILED, f"Its answer could not be read: {error}", "unreadable_output")
    return Verdict(FAILED, f"Expected the solution {_SOLUTION}, found {found.tolist()}", "wrong_result")
