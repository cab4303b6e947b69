"""Ask what the cluster offers, and print it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..module_utils.errors import counted, listing, size_text, time_text
from ..plugin_utils.console import printable
from ..plugin_utils.roost_action import Result, RoostAction

_MOST_NAMES = 60


class ActionModule(RoostAction):
    def act(self, task_vars: dict[str, Any]) -> Result:
        result = super().act(task_vars)
        if not result.get("failed"):
            self.say(printable("\n".join(f"{title:10} {text}" for title, text in _lines(result))))
        return result


def _lines(cluster: Result) -> Iterator[tuple[str, str]]:
    yield "cluster", _capacity(cluster["capacity"])
    for partition in cluster["partitions"]:
        name = partition["name"] + " (default)" * partition["default"]
        limit = f"up to {time_text(partition['max_seconds'])}" if partition["max_seconds"] else "no time limit"
        offers = listing([*partition["features"], *(f"gpu:{name}" for name in partition["gpu_types"])], _MOST_NAMES)
        yield "partition", f"{name}: {limit}; {_capacity(partition)}; features: {offers}"
    for title, key in (("features", "features"), ("GPU types", "gpu_types"), ("accounts", "accounts"), ("QoS", "qos")):
        yield title, listing(cluster[key], _MOST_NAMES)
    yield (
        "limits",
        "{jobs_in_a_submit:,} jobs in a submit, {jobs_in_the_queue:,} in the queue".format(**cluster["limits"]),
    )
    for name, states in cluster["runtimes"].items():
        where = "; ".join(f"{state} on {listing(workers, 3)}" for state, workers in sorted(states.items()))
        yield "runtime", f"{name}: {where or 'no workers'}"


def _capacity(part: Result) -> str:
    return (
        f"{counted(len(part['workers']), 'worker')} of up to {counted(part['most_cpus'], 'CPU')} and "
        f"{size_text(part['most_memory_mb'])}, with {counted(part['gpus'], 'GPU')}; free are {part['free_cpus']:,} of "
        f"{counted(part['cpus'], 'CPU')} and {size_text(part['free_memory_mb'])}"
    )
