"""Judging a task's outputs by its campaign's rules."""

from __future__ import annotations

import glob
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import listing
from ..results.checker import Checker
from ..results.problems import RejectedError
from ..spec.rules import Rules
from .ledger import Record, State
from .wanted import Goal, Wanted


def judge(record: Record, goal: Goal, wanted: Wanted, folder: Path, attempt: Path) -> Record:
    """The record of a task whose outputs are in `folder`, as verified or as failed."""
    try:
        checked = _check(goal, wanted, folder, attempt)
    except RejectedError as rejection:
        return replace(record, state=State.FAILED, rules=goal.rules, checked=[], problem=rejection.problem)
    return replace(record, state=State.VERIFIED, rules=goal.rules, checked=checked, problem=None)


def _check(goal: Goal, wanted: Wanted, folder: Path, attempt: Path) -> list[dict[str, Any]]:
    task = goal.task
    found = {pattern: _matches(folder, pattern) for pattern in (*task.outputs, *task.verify)}
    for pattern, paths in found.items():
        if not paths:
            raise RejectedError("missing_output", f"Expected the output {pattern}, found {_left(attempt)}")

    checks = [(path, rules) for pattern, rules in task.verify.items() for path in found[pattern]]
    delivered = {path for path in folder.rglob("*.mat") if path.is_file()}
    checks += [(path, Rules()) for path in sorted(delivered - {path for path, rules in checks})]

    checked = []
    for path, rules in checks:
        name = str(path.relative_to(folder))
        files = {name: wanted.references[name].path for name in rules.files}
        try:
            with Checker() as checker:
                passed = checker.verify(path, rules, task.params, files, folder)
            checked += [{"file": name, **item} for item in passed.checked]
        except RejectedError as rejection:
            raise RejectedError(rejection.problem.cause, f"{name}: {rejection}") from rejection
    return checked


def _matches(folder: Path, pattern: str) -> list[Path]:
    """As in the job wrapper, a file of exactly that name comes before any reading as a pattern."""
    if (folder / pattern).exists():
        return [folder / pattern]
    return sorted(map(Path, glob.glob(f"{glob.escape(str(folder))}/{pattern}")))


def _left(attempt: Path) -> str:
    noted = attempt / "left.txt"
    names = noted.read_text("utf-8", errors="replace").splitlines() if noted.exists() else []
    return f"only {listing(names)}" if names else "no file at all"
