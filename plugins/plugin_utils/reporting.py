"""What a run and `status` both do with the campaigns' outcome."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..module_utils.campaign.standing import STATES
from .console import closing_lines
from .report import write_report

_RETURNED = ("ok", "tasks", *STATES, "running", "submitted", "jobs", "results_dir")


def report_campaigns(outcome: Mapping[str, Any], report_dir: Path | None, *, of_a_run: bool) -> str:
    """Write the reports, unless there is no folder for them, and return what to print."""
    lines = []
    for name, summary in outcome["campaigns"].items():
        report = report_dir and write_report(report_dir / name, summary, outcome["rows"][name])
        lines += ["", *closing_lines(summary, report, of_a_run=of_a_run)]
    return "\n".join(lines)


def figures(outcome: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    return {name: {key: summary[key] for key in _RETURNED} for name, summary in outcome["campaigns"].items()}
