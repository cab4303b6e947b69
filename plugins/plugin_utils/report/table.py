"""The table of tasks, and its form as tasks.csv."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, TextIO

from ...module_utils.spec.values import as_text

Row = Mapping[str, Any]
Table = dict[str, list[Any]]  # a title, and a value for each task

OUTCOMES = (
    *("state", "cause", "worker", "scheduler_id", "attempts"),
    *("seconds", "cpu_seconds", "memory_mb", "seed", "logs", "detail"),
)
_NOT_FINITE = {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}
_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")


def task_table(rows: Sequence[Row]) -> Table:
    """A parameter or collected value whose name is taken gets its group as a prefix."""
    table = {"label": [row["label"] for row in rows]}
    for group in ("params", "collected"):
        mappings = [row.get(group) or {} for row in rows]
        for name in dict.fromkeys(chain.from_iterable(mappings)):
            title = name
            while title in table or title in OUTCOMES:
                title = f"{group}.{title}"
            table[title] = [mapping.get(name) for mapping in mappings]
    return table | {title: [row.get(title) for row in rows] for title in OUTCOMES}


def cell_text(value: Any) -> str:
    """The shortest text that gives the value back, with MATLAB's names for what is not finite."""
    if isinstance(value, float):
        text = repr(float(value)).removesuffix(".0")
        return _NOT_FINITE.get(text, text)
    return as_text(value)


def write_csv(stream: TextIO, table: Table) -> None:
    writer = csv.writer(stream)
    writer.writerow(map(_cell, table))
    writer.writerows(zip(*map(_cells, table.values())))


def _cells(values: list[Any]) -> Iterable[Any]:
    """For speed, a column is converted only as far as its types need."""
    types = set(map(type, values)) - {type(None)}
    if types <= {int}:
        return values
    if types == {str} and not any(map(_FORMULA.match, filter(None, values))):
        return values
    if types == {float}:  # only whole and non-finite ones differ from what csv writes
        return (value if value is None or value % 1 > 0 else cell_text(value) for value in values)
    return map(_cell, values)


def _cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else cell_text(value)
