"""A campaign's report files, on the controller."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from ..module_utils.disk import write_text
from ..module_utils.spec.values import as_text
from .console import Summary, check_text, grouped_problems

Row = Mapping[str, Any]
_OUTCOME_COLUMNS = ("state", "cause", "worker", "scheduler_id", "attempts", "seconds", "logs")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_report(folder: Path, summary: Summary, rows: Sequence[Row]) -> Path:
    """Write summary.json, tasks.csv and report.html, and return the last one's path."""
    table = _table(rows)
    write_text(folder / "summary.json", json.dumps(summary, indent=2, ensure_ascii=False) + "\n")
    write_text(folder / "tasks.csv", _csv(table))
    write_text(folder / "report.html", _html(summary, table))
    return folder / "report.html"


def _table(rows: Sequence[Row]) -> list[list[Any]]:
    """The header, then a row a task. A parameter that has the name of one of Roost's columns gets a prefix."""
    names = list(dict.fromkeys(name for row in rows for name in row["params"]))
    titles = [f"params.{name}" if name in ("label", *_OUTCOME_COLUMNS) else name for name in names]
    body = [[row["label"], *map(row["params"].get, names), *map(row.get, _OUTCOME_COLUMNS)] for row in rows]
    return [["label", *titles, *_OUTCOME_COLUMNS], *body]


def _csv(table: list[list[Any]]) -> str:
    def cell(value: Any) -> str:
        """An apostrophe keeps a spreadsheet from running text as a formula."""
        return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else as_text(value)

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in table)
    return text.getvalue()


def _html(summary: Summary, table: list[list[Any]]) -> str:
    source = Path(__file__).with_name("report.html.j2").read_text("utf-8")
    page: jinja2.Template = jinja2.Template(source, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return page.render(
        summary=summary,
        checks=[check_text(item) for item in summary["checked"]],
        problems=grouped_problems(summary),
        header=table[0],
        rows=[map(as_text, row) for row in table[1:]],
    )
