"""A scheduler's overview as `cluster_info` returns it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..model.jobs import Slot
from .base import Overview


def described(overview: Overview) -> dict[str, Any]:
    slots = overview.slots
    in_a_submit, in_the_queue = overview.limits
    return {
        "capacity": _capacity(slots),
        "partitions": [
            {**vars(partition), **_capacity([slot for slot in slots if slot.worker in partition.workers])}
            for partition in overview.partitions
        ],
        "features": list(overview.features),
        "gpu_types": _capacity(slots)["gpu_types"],
        "accounts": list(overview.accounts),
        "qos": list(overview.qualities),
        "limits": {"jobs_in_a_submit": in_a_submit, "jobs_in_the_queue": in_the_queue},
    }


def _capacity(slots: Sequence[Slot]) -> dict[str, Any]:
    return {
        "workers": sorted({slot.worker for slot in slots}),
        "cpus": sum(slot.cpus for slot in slots),
        "free_cpus": sum(slot.free_cpus for slot in slots),
        "memory_mb": sum(slot.memory for slot in slots),
        "free_memory_mb": sum(slot.free_memory for slot in slots),
        "most_cpus": max((slot.cpus for slot in slots), default=0),
        "most_memory_mb": max((slot.memory for slot in slots), default=0),
        "gpus": sum(slot.gpus for slot in slots),
        "gpu_types": sorted({name for slot in slots for name in slot.gpu_type.split(", ") if name}),
    }
