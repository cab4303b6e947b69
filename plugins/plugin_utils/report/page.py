"""report.html. The template writes what is of bounded size; scripts draw the tasks from embedded columns."""

from __future__ import annotations

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import jinja2

from ...module_utils.errors import counted, listing
from ..console import check_text, grouped_problems
from .table import OUTCOMES, Row, Table, cell_text
from .usage import fitting_request, usages

_STATES = ("verified", "failed", "blocked", "cancelled", "pending", "excluded")
_DECIMALS = {"started": 3, "seconds": 3, "cpu_seconds": 3, "memory_mb": 0}
_LARGEST_EXACT_INTEGER = 2**53
# Control characters but for tab and newline, marks that reverse the direction of text, and lone surrogates.
_UNSEEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def write_page(stream: TextIO, summary: Mapping[str, Any], rows: Sequence[Row], table: Table) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if hasattr(value, "__html__") else _visible(str(value)),
    )
    environment.filters.update(counted=counted, listing=listing, number="{:,}".format)
    tone, verdict = _verdict(summary)
    page = environment.get_template("page.html.j2").generate(
        summary=summary,
        tone=tone,
        verdict=verdict,
        states={state: summary[state] for state in _STATES if summary[state]},
        causes=_causes(summary),
        usages=usages(table, summary["requested"]),
        request=fitting_request(table, summary["requested"]),
        checks=[check_text(item) for item in summary["checked"]],
        columns=_columns(table, [row.get("started") for row in rows]),
    )
    stream.writelines(page)


def _verdict(summary: Mapping[str, Any]) -> tuple[str, str]:
    """The state whose colour it has, and its words."""
    verified = f"{summary['verified']:,} of {counted(summary['tasks'] - summary['excluded'], 'task')} verified"
    if not summary["ok"]:
        return "failed", f"Failed: {verified}"
    if summary["pending"] or summary["blocked"] or summary["cancelled"]:
        return "pending", f"Not finished: {verified}"
    if summary["tasks"] == summary["excluded"]:
        return "excluded", "No task to run"
    return "verified", f"Passed: {verified}"


def _causes(summary: Mapping[str, Any]) -> list[tuple[str, int, list[Any]]]:
    """Each cause, with its count of tasks and its distinct problems. The commonest is first."""
    groups = defaultdict(list)
    for labels, problem in grouped_problems(summary):
        groups[problem["cause"]].append((labels, problem))
    causes = [(cause, sum(len(labels) for labels, _first in group), group) for cause, group in groups.items()]
    return sorted(causes, key=lambda cause: -cause[1])


def _columns(table: Table, started: list[Any]) -> Iterator[str]:
    """Each column that has a value, as JSON in which no `<` can end the script element."""
    own = ("label", *OUTCOMES)
    every = [(title, title in own, values) for title, values in table.items()]
    for title, is_own, values in [*every, ("started", True, started)]:
        if any(value is not None for value in values):
            packed = _rounded(values, _DECIMALS[title]) if is_own and title in _DECIMALS else _packed(values)
            column = {"title": _visible(title), "own": is_own, **packed}
            yield json.dumps(column, separators=(",", ":")).replace("<", "\\u003c")


def _rounded(values: list[Any], decimals: int) -> dict[str, Any]:
    """Measurements travel as whole numbers, which are short and quick to write."""
    scale = 10**decimals
    return {"scale": scale, "values": [None if value is None else round(value * scale) for value in values]}


def _packed(values: list[Any]) -> dict[str, Any]:
    """Text loses its common prefix, and is stored once if it repeats."""
    if not all(issubclass(kind, (str, type(None))) for kind in set(map(type, values))):
        return {"values": [value if _is_plain(value) else _visible(cell_text(value)) for value in values]}
    distinct = dict.fromkeys(values)
    prefix = os.path.commonprefix([text for text in distinct if text is not None])  # noqa: RUF071 (text, not paths)
    texts = [text and _visible(text[len(prefix) :]) for text in distinct]
    if len(distinct) == len(values):
        return {"prefix": _visible(prefix), "values": texts}
    codes = {text: code for code, text in enumerate(distinct)}
    return {"prefix": _visible(prefix), "values": texts, "codes": [codes[text] for text in values]}


def _is_plain(value: Any) -> bool:
    """Whether JavaScript reads it exactly from JSON, as a number or null."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int):
        return not isinstance(value, bool) and abs(value) <= _LARGEST_EXACT_INTEGER
    return value is None


def _visible(text: str) -> str:
    return text if text.isprintable() else _UNSEEN.sub(lambda match: ascii(match[0])[1:-1], text)
