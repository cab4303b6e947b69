"""The names of a task's inputs and outputs, which may lead from its app's `workdir` into the rest of the source."""

import itertools
import posixpath
from collections.abc import Sequence
from pathlib import PurePosixPath

from ..errors import RoostError
from ..walking import matches
from .apps import App
from .fields import wrong


def task_path(name: str, app: App, where: str) -> str:
    path = PurePosixPath(name)
    if app.workdir and ".." in path.parts and not path.is_absolute() and "\0" not in name:
        in_source = posixpath.normpath(posixpath.join(app.workdir, name))
        shortest = posixpath.relpath(f"/{in_source}", f"/{app.workdir}")
        if in_source.partition("/")[0] == ".." or posixpath.basename(shortest) in (".", ".."):
            raise wrong(where, f"a path inside {app.source} that does not hold {app.where}.workdir", name)
        return shortest
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
        hint = f" (with {app.where}.workdir, inside the source)" * (".." in path.parts and bool(app.source))
        raise wrong(where, f"a path inside the task's folder{hint}", name)
    return str(path)


def split_levels(name: str) -> tuple[int, str]:
    """How many folders it goes up, and the rest."""
    levels = name.split("/").count("..")
    return levels, name[3 * levels :]


def in_result(name: str) -> str:
    return split_levels(name)[1]


def refuse_one_place(outputs: Sequence[str], where: str) -> None:
    for one, other in itertools.permutations(outputs if any(".." in name for name in outputs) else (), 2):
        (levels, rest), (other_levels, other_rest) = split_levels(one), split_levels(other)
        above = itertools.accumulate(other_rest.split("/"), posixpath.join)
        if levels != other_levels and any(matches(rest, name) for name in above):
            raise RoostError(f"{where}: {one!r} and {other!r} would take one place in the task's result. Rename one.")
