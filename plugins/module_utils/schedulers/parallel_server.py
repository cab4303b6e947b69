"""MathWorks' plugin scripts for each scheduler, and a request in their terms."""

import math
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from ..spec.resources import Resources

Properties = dict[str, object]


@dataclass(frozen=True)
class Plugin:
    archive: str
    digest: str  # of the files in it, since the archive's own bytes may change
    properties: Callable[[Resources], Properties]


def _of_both(request: Resources) -> Properties:
    return {"EmailAddress": request.email, "GPUsPerNode": request.gpus, "GPUCard": request.gpu_type}


def _of_slurm(request: Resources) -> Properties:
    minutes = math.ceil((request.time or 0) / 60)
    return {
        **_of_both(request),
        "AccountName": request.account,
        "Constraint": request.constraint and shlex.quote(request.constraint),  # the plugin puts it into a shell script
        "MemPerCPU": f"{math.ceil(request.memory / request.cpus)}M",
        "Partition": request.partition,
        "QoS": request.qos,
        "RequireExclusiveNode": request.exclusive,
        "Reservation": request.reservation,
        "WallTime": minutes and f"{minutes // 1440}-{minutes // 60 % 24:02}:{minutes % 60:02}:00",
    }


def _of_htcondor(request: Resources) -> Properties:
    return {
        **_of_both(request),
        "AccountingGroup": request.account,
        "RequestMemory": f"{request.memory}MB",
        "RequestDisk": f"{request.disk}MB",
    }


_ARCHIVE = "https://github.com/mathworks/matlab-parallel-{}-plugin/archive/{}.tar.gz"
PLUGINS = {  # both are version 2.3.0
    "slurm": Plugin(
        _ARCHIVE.format("slurm", "95d98e96dbdb8bf7f49f65aa8185620f6ea47c09"),
        "c5fea9d84c62245f0149a596f0d2a09ddf50f06be3816885b1662ce141b87dca",
        _of_slurm,
    ),
    "htcondor": Plugin(
        _ARCHIVE.format("htcondor", "9c60308dde3910777de21c09b823b9a4294f0297"),
        "a94824fbcfb308caaebc4096ac59494fd19cd8aeb76f505d110ffd3da1a2042e",
        _of_htcondor,
    ),
}
