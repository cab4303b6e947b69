"""Refusing MATLAB code among the inputs of a compiled app, which runs only the code that was compiled into it."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import product
from os.path import basename

from ..apps.compiled import packaged_names
from ..errors import RoostError
from ..spec.values import texts_in
from .resolve import ResolvedCampaign
from .specs import TaskSpec

_CODE = (".m", ".p", ".mlx")


def refusing_code_inputs(specs: Iterable[TaskSpec], resolved: ResolvedCampaign) -> Iterator[TaskSpec]:
    """Pass these on. The Runtime ignores code in silence if the app has a file of its name, or asks whether it exists.

    A file may also be meant to be read as text, as SPM reads a batch. That is taken to be so if an argument names it,
    or if the app is a binary, whose author knew what a compiled app can do.
    """
    campaign = resolved.campaign
    packaged, copied = cache(lambda: _packaged(resolved)), set[tuple[str, str]]()
    for spec in specs:
        if resolved.launch.engine == "matlab_runtime" and spec.key and not spec.given.lacking:
            task = spec.task
            copied |= {(source.path, place) for place, source in task.inputs.items() if not source.link}
            given = [*product(["templates"], task.templates), *product(["inputs"], task.inputs)]
            for setting, name in (each for each in given if each[1].endswith(_CODE)):
                if basename(name) in packaged():
                    raise _refusal(resolved, setting, name, f"would run its own {basename(name)} in every task")
                named = map(basename, texts_in([task.arguments, task.variables]))
                if not campaign.app.binary and basename(name) not in named:
                    raise _refusal(resolved, setting, name, "cannot run it")
        yield spec
    _check_folders(resolved, copied)


def _check_folders(resolved: ResolvedCampaign, copied: Collection[tuple[str, str]]) -> None:
    """Scripts often lie among data, unused. One matters if the app has another file of its name."""
    own = {(basename(name), file.sha256) for name, file in resolved.build.contents.files.items()}
    names = {name for name, _sha256 in own if name.endswith(_CODE)}
    manifest = resolved.snapshot.manifest
    for path, place in sorted(copied):
        if manifest.has(path):
            for name, file in manifest.placed(path, place, f"{resolved.campaign.where}.inputs")[0].items():
                if basename(name) in names and (basename(name), file.sha256) not in own:
                    raise _refusal(resolved, "inputs", name, f"would run its own {basename(name)} in every task")


def _packaged(resolved: ResolvedCampaign) -> set[str]:
    files = resolved.build.contents.files
    if resolved.campaign.app.binary:
        program = resolved.build.contents.command[0]
        parts = [file for name, file in files.items() if name == program or name.endswith(".ctf")]
        return {name for part in parts for name in packaged_names(part.path)}
    return set(map(basename, files))


def _refusal(resolved: ResolvedCampaign, setting: str, name: str, outcome: str) -> RoostError:
    app = resolved.campaign.app
    remedy = (
        "Give the file another name."
        if app.binary
        else f"Pass the values in args or params; or call the file {name.rpartition('.')[0]}.txt, and have the code "
        f"run it with eval(fileread(...)); or set {app.where}.runtime to one whose engine is matlab or octave."
    )
    return RoostError(
        f"{resolved.campaign.where}.{setting}: expected data for the compiled app {app.name}, found the code {name}. "
        f"A compiled app runs only the code that was compiled into it, so it {outcome}. {remedy}"
    )
