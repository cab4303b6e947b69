"""Which files of `worker/` are built into an app, to run its tasks."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..shipping import File, Shipment
from ..spec.apps import App

_ADDED = {
    "octave": ("roost_dispatch.m", "roost_lodge.m", "keyboard.m"),
    "matlab": ("roost_dispatch.m",),
    "matlab_runtime": ("roost_dispatch.m",),
}
_PARALLEL = re.compile(rb"\b(parfor|spmd|parfeval\w*|UseParallel)\b")


def dispatcher_files(app: App, files: Mapping[str, File], shipment: Shipment) -> tuple[str, ...]:
    names = _ADDED[app.runtime.engine] if app.runtime and not app.is_program else ()
    return (*names, "roost_parallel.m") if app.is_compiled and _has_use_for_a_pool(files, shipment) else names


def _has_use_for_a_pool(files: Mapping[str, File], shipment: Shipment) -> bool:
    """Each file is read by the host that has it, since a forecast ships none."""

    def mentions_one(file: File) -> bool:
        return shipment.remembered("pools", file.sha256, lambda: bool(_PARALLEL.search(file.path.read_bytes())))

    mentions = [mentions_one(file) for name, file in files.items() if name.endswith(".m")]
    return any(mentions)
