"""Which files of `worker/` are built into an app, to run its tasks."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..shipping import File, Shipment
from ..spec.apps import App

_ADDED = {
    "octave": ("roost_dispatch.m", "keyboard.m"),
    "matlab": ("roost_dispatch.m",),
    "matlab_runtime": ("roost_dispatch.m",),
}
# Each file has mcc include a part of Parallel Computing Toolbox, for code that mentions one of these words.
_PRAGMAS = {
    "pools": ("roost_parallel.m", re.compile(rb"\b(parfor|spmd|parfeval\w*|UseParallel)\b")),
    "gpus": ("roost_gpu.m", re.compile(rb"\b(gpuArray|gpuDevice\w*)\b")),
}


def dispatcher_files(app: App, files: Mapping[str, File], shipment: Shipment) -> tuple[str, ...]:
    names = _ADDED[app.runtime.engine] if app.runtime and not app.is_program else ()
    uses = [use for use in _PRAGMAS if app.is_compiled and _has_use_for(use, files, shipment)]
    return (*names, *(_PRAGMAS[use][0] for use in uses))


def _has_use_for(use: str, files: Mapping[str, File], shipment: Shipment) -> bool:
    """Each file is read by the host that has it, since a forecast ships none."""

    def mentions_it(file: File) -> bool:
        return shipment.remembered(use, file.sha256, lambda: bool(_PRAGMAS[use][1].search(file.path.read_bytes())))

    mentions = [mentions_it(file) for name, file in files.items() if name.endswith(".m")]
    return any(mentions)
