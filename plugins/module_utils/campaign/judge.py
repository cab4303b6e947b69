"""Judging a task's outputs by its campaign's rules."""

from __future__ import annotations

import glob
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import listing
from ..results.checker import Checker
from ..results.messages import NOT_SAVED
from ..results.problems import Problem, RejectedError
from ..spec.rules import Rules
from .endings import first_line_matching
from .ledger import Record, State
from .wanted import Goal, Wanted


def judge(record: Record, goal: Goal, wanted: Wanted, folder: Path, logs: Path, checker: Checker) -> Record:
    """The record of a task whose outputs are in `folder`, as verified or as failed."""
    record = replace(record, rules=goal.rules, checked=[], collected={})
    try:
        _check_logs(wanted, logs)
        checked, collected = _check_files(goal, wanted, folder, logs, checker)
    except RejectedError as rejection:
        cause, detail = rejection.problem.cause, rejection.problem.detail
        kind = re.sub(r"\d+", "", re.split(r"\(|: expected|, found", detail, maxsplit=1)[0])
        return replace(record, state=State.FAILED, problem=Problem(cause, detail, kind))
    return replace(record, state=State.VERIFIED, checked=checked, collected=collected, problem=None)


def _check_logs(wanted: Wanted, logs: Path) -> None:
    if found := first_line_matching([NOT_SAVED, *wanted.campaign.fail_on_output], logs):
        pattern, line = found
        if pattern == NOT_SAVED:
            raise RejectedError("variable_not_saved", line)
        raise RejectedError("forbidden_output", f"Expected no line like {pattern!r}, found: {line}")


def _check_files(
    goal: Goal, wanted: Wanted, folder: Path, logs: Path, checker: Checker
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    task = goal.task
    found = {pattern: _matches(folder, pattern) for pattern in (*task.outputs, *task.verify)}
    for pattern, paths in found.items():
        if not paths:
            raise RejectedError("missing_output", f"Expected the output {pattern}, found {_left(folder, logs)}")

    checks = [(path, rules) for pattern, rules in task.verify.items() for path in found[pattern]]
    delivered = {path for path in folder.rglob("*.mat") if path.is_file()}
    checks += [(path, Rules()) for path in sorted(delivered - {path for path, rules in checks})]

    checked: list[dict[str, Any]] = []
    collected: dict[str, Any] = {}
    for path, rules in checks:
        name = str(path.relative_to(folder))
        judges = {file: wanted.judges[file].path for file in rules.files}
        try:
            passed = checker.verify(path, rules, task.params, judges, folder)
        except RejectedError as rejection:
            raise RejectedError(rejection.problem.cause, f"{name}: {rejection}") from rejection
        checked += [{"file": name, **item} for item in passed.checked]
        collected |= {f"{name}:{key}" if key in collected else key: item for key, item in passed.collected.items()}
    return checked, collected


def _matches(folder: Path, pattern: str) -> list[Path]:
    """As in the job wrapper, a file of exactly that name comes before any reading as a pattern."""
    if (folder / pattern).exists():
        return [folder / pattern]
    return sorted(map(Path, glob.glob(f"{glob.escape(str(folder))}/{pattern}")))


def _left(folder: Path, logs: Path) -> str:
    """The wrapper lists what a task left if an output was missing."""
    noted = logs / "left.txt"
    names = noted.read_text("utf-8", errors="replace").splitlines() if noted.exists() else os.listdir(folder)
    return f"only {listing(names)}" if names else "no file at all"
