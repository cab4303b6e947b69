"""Comparing where a task's ranks or pool workers ran with what was asked.

A task's placement.txt has a line for the request, and one for each process:

    asked rank 4 2 1             ranks or workers; how many, how many a node (0 is any), and the CPUs of each
    ran worker1 0-1 0-11 1       its host, its CPU mask, the CPUs that the host has to give, and its busy threads
    serial                       there was no parpool to call
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import counted, listing
from ..model.causes import Problem

_MOST_CPUS = 8192  # Linux's own limit


class _Process(NamedTuple):
    mask: str
    usable: str
    threads: int


def findings(logs: str | Path) -> list[dict[str, str]]:
    with suppress(FileNotFoundError, ValueError), open(f"{logs}/placement.txt", encoding="utf-8") as stream:
        return [vars(problem) for problem in compare(stream.read())]  # a task can write anything there
    return []


def compare(recorded: str) -> Iterator[Problem]:
    (_asked, noun, *figures), *lines = map(str.split, recorded.splitlines())
    asked, per_node, cpus = map(int, figures)
    if ["serial"] in lines:
        yield Problem("serial_pool", f"The runtime has no parpool, so parfor ran serially and not on {asked} workers")
        return
    hosts = defaultdict(list)
    for _ran, host, mask, usable, threads in lines:
        hosts[host].append(_Process(mask, usable, int(threads)))

    spread = listing(f"{len(own)} on {host}" for host, own in sorted(hosts.items()))
    if len(lines) < asked:
        alike = ", one a node" if len(lines) == len(hosts) > 1 else ""
        yield Problem("too_few_ranks", f"Expected {counted(asked, noun)}, found {len(lines)}{alike} ({spread})")
    elif len(lines) > asked or (per_node and any(len(own) != per_node for own in hosts.values())):
        each = f", {per_node} a node" if per_node else ""
        yield Problem("misplaced_ranks", f"Expected {counted(asked, noun)}{each}, found {spread}")

    for host, own in sorted(hosts.items()):
        # A node may advertise more CPUs than its machine has, which is no fault of the launch.
        due = min(len(own) * cpus, len(_cpus(own[0].usable)))
        if len(used := set().union(*(_cpus(process.mask) for process in own))) < due:
            found = f"{'one core' if len(used) == 1 else 'only'}: CPU {listing(map(str, sorted(used)))}"
            yield Problem("pinned_ranks", f"Expected {due} CPUs for {counted(len(own), noun)} on {host}, found {found}")
            break
    if (most := max((process.threads for own in hosts.values() for process in own), default=0)) > cpus:
        yield Problem("too_many_threads", f"Expected at most {counted(cpus, 'busy thread')} a {noun}, found {most}")


def _cpus(mask: str) -> set[int]:
    """As Linux lists them: 0-3,8."""
    ranges = (part.split("-") for part in mask.split(","))
    return {cpu for ends in ranges for cpu in range(int(ends[0]), min(int(ends[-1]) + 1, _MOST_CPUS))}
