"""The operations that describe a cluster or a MAT-file, and need no project."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..model.causes import RejectedError
from ..model.jobs import Slot
from ..schedulers.choice import open_scheduler
from ..schedulers.overview import described
from ..spec.rules import parse_rules
from ..spec.runtimes import parse_runtimes
from ..store.layout import Home, Workspace
from ..store.qualification import read_qualifications
from ..verify.checker import Checker
from .call import Call, Result


def cluster_info(call: Call) -> Result:
    call.choose_pool()
    overview = open_scheduler(call.options["scheduler"], Workspace(call.home.qualify)).overview()
    runtimes = parse_runtimes(call.options["runtimes"])
    states = {name: _workers_by_state(runtime.key, overview.slots, call.home) for name, runtime in runtimes.items()}
    return {"changed": False, **described(overview), "runtimes": states}


def _workers_by_state(key: str, slots: Sequence[Slot], home: Home) -> dict[str, list[str]]:
    states = defaultdict(set)
    results = read_qualifications(home, key)
    for slot in slots:
        if key in slot.runtimes or key in slot.lacks:
            states["lacking" if key in slot.lacks else "offered"].add(slot.worker)
        states[results[slot.worker].state if slot.worker in results else "untested"].add(slot.worker)
    return {state: sorted(workers) for state, workers in states.items()}


def mat_info(call: Call) -> Result:
    call.require("scipy", "matio")
    path = Path(call.options["path"])
    limits = parse_rules(_rules_among(call.options), "mat_info")
    try:
        with Checker() as checker:
            return {"changed": False, **checker.describe(path, limits)}
    except RejectedError as rejection:
        return {"failed": True, "msg": f"{path}: {rejection}", "cause": rejection.problem.cause}


def mat_verify(call: Call) -> Result:
    call.require("scipy", "matio")
    path, params = Path(call.options["path"]), call.options["params"]
    rules = parse_rules(_rules_among(call.options), "mat_verify").filled(params, "mat_verify")
    if not path.exists():
        return {"failed": True, "msg": f"Expected {path} (path), found no such file.", "cause": "missing_output"}
    try:
        with Checker() as checker:
            passed = checker.verify(path, rules, params, {name: Path(name) for name in rules.files}, path.parent)
    except RejectedError as rejection:
        return {"failed": True, "msg": f"{path}: {rejection}", "cause": rejection.problem.cause}
    return {"changed": False, "checked": passed.checked, "collected": passed.collected}


def _rules_among(options: Result) -> Result:
    return {key: value for key, value in options.items() if key not in ("home", "path", "params")}
