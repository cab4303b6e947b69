"""The lines that a run prints."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..module_utils.errors import counted, listing

Summary = Mapping[str, Any]
_MOST_LINES = 5  # of checks, and of problems; the report has them all


def progress_line(summary: Summary, running: int) -> str:
    return (
        f"{summary['campaign']}: {summary['verified']:,} of {summary['tasks']:,} verified, {running:,} running, "
        f"{max(0, summary['pending'] - running):,} idle, {summary['failed']:,} failed"
    )


def closing_lines(summary: Summary, report: Path | None) -> list[str]:
    head = (
        f"Campaign {summary['campaign']}: {summary['verified']:,} of {counted(summary['tasks'], 'task')} verified, "
        f"{summary['failed']:,} failed, {summary['pending']:,} pending; {summary['submitted']:,} submitted by this run"
    )
    rows = [("checked", check_text(item)) for item in summary["checked"][:_MOST_LINES]]
    if summary["verified"] and not summary["checked"]:
        rows.append(("checked", "only that each task ended well and left its declared outputs"))
    groups = grouped_problems(summary)
    for labels, problem in groups[:_MOST_LINES]:
        rows += [
            ("failed", f"{listing(labels, 3)}: {problem['detail']}"),
            ("remedy", problem["remedy"]),
            ("logs", problem["logs"]),
        ]
    if len(groups) > _MOST_LINES or len(summary["checked"]) > _MOST_LINES:
        rows.append(("...", "the report has the rest"))
    rows.append(("results", summary["results_dir"]))
    if report:
        rows.append(("report", str(report)))
    return [head, *(f"  {title:<8} {printable(text)}".replace("\n", "\n" + " " * 11) for title, text in rows)]


def failure_line(summary: Summary) -> str:
    first = summary["problems"][0]
    failed = counted(summary["failed"], "task")
    return printable(f"{failed} of {summary['campaign']} failed. {first['label']}: {first['detail']}")


def check_text(item: Mapping[str, Any]) -> str:
    entries = counted(item["entries"], "entry", "entries")
    return f"{item['variable']} in {item['file']}, {entries}: {', '.join(item['rules'])}"


def grouped_problems(summary: Summary) -> list[tuple[list[str], Mapping[str, Any]]]:
    """Each distinct problem once, with the labels of the tasks that have it."""
    groups = defaultdict(list)
    for problem in summary["problems"]:
        groups[problem["cause"], problem["detail"]].append(problem)
    return [([problem["label"] for problem in group], group[0]) for group in groups.values()]


def printable(text: str) -> str:
    """A task's own words must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text)
