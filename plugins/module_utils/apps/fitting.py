"""Putting the trees that are installed before the gate."""

from __future__ import annotations

from pathlib import Path

from ..errors import RoostError
from ..spec.apps import App
from ..spec.runtimes import Runtime
from . import trees
from .compiled import Compiled
from .gate import choose_runtime
from .trees import Tree


def tree_of(runtime: Runtime, *, forecast: bool) -> Tree:
    """A forecast takes it that the provision stage will do as the entry says."""
    tree = trees.find(runtime)
    if forecast and not (tree and tree.is_wanted_by(runtime)):
        return Tree(runtime.folder or Path(), runtime.release, runtime.update or 0)
    if tree is None:
        raise RoostError(f"The runtime {runtime.name!r} is not installed. Run the provision stage.")
    return tree


def fitting_runtime(app: App, made: Compiled, *, forecast: bool, verb: str = "was") -> tuple[Runtime, Tree]:
    """A runtime that cannot be used matters only if no other fits."""
    offered, troubles = {}, []
    for runtime in app.candidates:
        try:
            offered[runtime] = tree_of(runtime, forecast=forecast)
        except RoostError as error:
            troubles.append(str(error))
    if troubles and not offered:
        raise RoostError(" ".join(troubles))
    preferred = app.runtime.name if app.runtime else ""
    try:
        chosen = choose_runtime(
            app.name, made, offered, preferred=preferred, allow_older_update=app.allow_older_update, verb=verb
        )
    except RoostError as error:
        pinned = [f"{app.where}.runtime keeps the app to {preferred}."] if app.is_pinned else []
        raise RoostError(" ".join([str(error), *pinned, *troubles])) from error
    return chosen, offered[chosen]
