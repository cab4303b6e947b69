"""Refusing MATLAB code among the inputs of a compiled app, which runs only the code that was compiled into it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from os.path import basename
from typing import Any

from ..engines.compiled import packaged_names
from ..errors import RoostError
from ..spec.tasks import Task
from .wanted import Wanted

_CODE = (".m", ".p", ".mlx")


def check_code_inputs(wanted: Wanted) -> None:
    """The Runtime ignores such a file in silence if the app has one of its name, or first asks whether it exists.

    A file may also be meant to be read as text, as SPM reads a batch. That is taken to be so if an argument names it,
    or if the app is a binary, whose author knew what a compiled app can do.
    """
    campaign = wanted.campaign
    if wanted.launch.engine != "matlab_runtime" or not (campaign.inputs or campaign.templates):
        return
    tasks = [goal.task for goal in wanted.goals.values() if goal.key and not goal.given.lacking]
    packaged: Collection[str] | None = None
    for task in tasks:
        for setting, name in _code_given(task):
            packaged = _packaged(wanted) if packaged is None else packaged
            if basename(name) in packaged:
                raise _refusal(wanted, setting, name, f"would run its own {basename(name)} in every task")
            if not campaign.app.binary and not _is_named(basename(name), [task.arguments, task.variables]):
                raise _refusal(wanted, setting, name, "cannot run it")
    _check_folders(wanted, tasks)


def _code_given(task: Task) -> Iterator[tuple[str, str]]:
    for setting, names in (("templates", task.templates), ("inputs", task.inputs)):
        yield from ((setting, name) for name in names if name.endswith(_CODE))


def _check_folders(wanted: Wanted, tasks: list[Task]) -> None:
    """Scripts often lie among data, unused. One matters if the app has another file of its name."""
    own = {(basename(name), file.sha256) for name, file in wanted.build.contents.files.items()}
    names = {name for name, _sha256 in own if name.endswith(_CODE)}
    copied = {(source.path, place) for task in tasks for place, source in task.inputs.items() if not source.link}
    for path, place in sorted(copied):
        if wanted.wish.shipment.has(path):
            for name, file in wanted.wish.shipment.placed(path, place, f"{wanted.campaign.where}.inputs")[0].items():
                if basename(name) in names and (basename(name), file.sha256) not in own:
                    raise _refusal(wanted, "inputs", name, f"would run its own {basename(name)} in every task")


def _packaged(wanted: Wanted) -> set[str]:
    files = wanted.build.contents.files
    if wanted.campaign.app.binary:
        program = wanted.build.contents.command[0]
        parts = [file for name, file in files.items() if name == program or name.endswith(".ctf")]
        return {name for part in parts for name in packaged_names(part.path)}
    return set(map(basename, files))


def _is_named(name: str, value: Any) -> bool:
    if isinstance(value, dict):
        return _is_named(name, list(value.values()))
    if isinstance(value, (list, tuple)):
        return any(_is_named(name, each) for each in value)
    return isinstance(value, str) and basename(value) == name


def _refusal(wanted: Wanted, setting: str, name: str, outcome: str) -> RoostError:
    app = wanted.campaign.app
    remedy = (
        "Give the file another name."
        if app.binary
        else f"Pass the values in args or params; or call the file {name.rpartition('.')[0]}.txt, and have the code "
        f"run it with eval(fileread(...)); or set {app.where}.runtime to one whose engine is matlab or octave."
    )
    return RoostError(
        f"{wanted.campaign.where}.{setting}: expected data for the compiled app {app.name}, found the code {name}. "
        f"A compiled app runs only the code that was compiled into it, so it {outcome}. {remedy}"
    )
