"""A campaign's `templates`: a Jinja file, filled for each task. A parameter's value is never read as a template."""

import re
import shlex
from functools import cache
from typing import Any

from ..errors import RoostError
from .campaigns import Campaign
from .tasks import Task
from .values import as_text, is_matrix, is_row, texts_of


class _Cell:
    """A number that prints as its table's cell is spelt."""

    text: str

    def __str__(self) -> str:
        return self.text


class _Whole(_Cell, int):
    pass


class _Real(_Cell, float):
    pass


def _spelt(number: float, text: str) -> _Cell:
    cell = _Whole(number) if isinstance(number, int) else _Real(number)
    cell.text = text
    return cell


def _printed(value: Any) -> str:
    return str(value) if isinstance(value, _Cell) else as_text(value)


def render_template(file: str, source: str, task: Task, campaign: Campaign) -> str:
    params = dict(task.params)
    for name, text in texts_of(task.params).items():
        if not isinstance(params[name], bool):
            params[name] = _spelt(params[name], text)
    try:
        return str(_template(source).render({**params, "roost_label": task.label, "roost_seed": task.seed}))
    except Exception as error:  # a template can raise anything
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise RoostError(f"{campaign.where}.templates: {file}{line}, for the task {task.label}: {error}") from error


@cache
def _template(source: str) -> Any:
    import jinja2  # not on a bare host

    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        finalize=lambda value: _printed(value) if isinstance(value, float) else value,  # 5.0 and 5 are one number
    )
    environment.filters |= {"matlab": matlab_literal, "quote": lambda value: shlex.quote(_printed(value))}
    return environment.from_string(source)


def matlab_literal(value: Any) -> str:
    """MATLAB code for a value, of the class that a typed argument would have. Text stays text."""
    if isinstance(value, str):
        quoted = "'" + value.replace("'", "''") + "'"
        spliced = re.sub(r"[\x00-\x1f]", lambda control: f"' char({ord(control[0])}) '", quoted)
        return quoted if spliced == quoted else f"[{spliced}]"
    if isinstance(value, dict):
        return "struct(" + ", ".join(f"'{name}', {{{matlab_literal(item)}}}" for name, item in value.items()) + ")"
    if not isinstance(value, list):
        return "[]" if value is None else as_text(value)
    if is_row(value) or is_matrix(value) or not value:
        return "[" + (", " if is_row(value) else "; ").join(map(matlab_literal, value)) + "]"
    return "{" + ", ".join(map(matlab_literal, value)) + "}"
