"""Parameter values, and the `{name}` placeholders that stand for them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import RoostError, suggestion
from .fields import IDENTIFIER, identifier, wrong

Params = Mapping[str, Any]

# With spaces in it, it is a placeholder only if a column has that title.
_PLACEHOLDER = re.compile(rf"\{{({IDENTIFIER}(?: \w+)*)\}}")
_EXPONENT_FORM = re.compile(r"[+-]?[0-9]+(\.[0-9]*)?[eE][+-]?[0-9]+")  # text to YAML 1.1, a number to people
_LARGEST_EXACT_INTEGER = 2**53


@dataclass(frozen=True)
class Literal:
    """A value written as `{literal: ...}`: no placeholder in it is filled."""

    value: Any


def template(raw: Any, where: str) -> Any:
    """Check a value that may hold placeholders."""
    if isinstance(raw, Mapping) and list(raw) == ["literal"]:
        return Literal(raw["literal"] if isinstance(raw["literal"], str) else value(raw["literal"], where))
    if isinstance(raw, Mapping):
        return {identifier(key, where): template(item, f"{where}.{key}") for key, item in raw.items()}
    if isinstance(raw, list):
        return [template(item, f"{where}[{index}]") for index, item in enumerate(raw)]
    if isinstance(raw, str):
        return float(raw) if _EXPONENT_FORM.fullmatch(raw) and math.isfinite(float(raw)) else str(raw)
    if isinstance(raw, int) and abs(raw) > _LARGEST_EXACT_INTEGER:
        raise wrong(where, "an integer that a double holds exactly, up to 2^53 (quote it to pass it as text)", raw)
    if raw is None or isinstance(raw, (int, float)):
        return raw
    raise wrong(where, "a number, text, a list or a mapping (quote a date to pass it as text)", raw)


def value(raw: Any, where: str) -> Any:
    """Check a parameter's value, in which braces are plain text."""
    return fill(template(raw, where), None, where)


def fill(pattern: Any, params: Params | None, where: str) -> Any:
    """Put the parameters into a checked template. What is put in is not looked at again."""
    if isinstance(pattern, Literal):
        return pattern.value
    if isinstance(pattern, list):
        return [fill(item, params, where) for item in pattern]
    if isinstance(pattern, dict):
        if params and len(pattern) == 1 and all(key in params and item is None for key, item in pattern.items()):
            raise RoostError(f'{where}: YAML reads a bare placeholder as a mapping. Quote it: "{{{min(pattern)}}}".')
        return {key: fill(item, params, where) for key, item in pattern.items()}
    if params is None or not isinstance(pattern, str):
        return pattern
    if alone := _PLACEHOLDER.fullmatch(pattern):
        return _parameter(alone, params, where)
    return _PLACEHOLDER.sub(lambda match: as_text(_parameter(match, params, where)), pattern)


def placeholders(text: str) -> frozenset[str]:
    return frozenset(name.replace(" ", "_") for name in _PLACEHOLDER.findall(text))


def spelling(name: str, params: Params) -> str | None:
    """The parameter that a name means: an exact match, or else the only one that differs in its capitals."""
    name = name.replace(" ", "_")
    if name in params:
        return name
    alike = [known for known in params if known.lower() == name.lower()]
    return alike[0] if len(alike) == 1 else None


def as_text(item: Any) -> str:
    """The shortest text that gives the value back."""
    if isinstance(item, bool):
        return "true" if item else "false"
    if isinstance(item, float):
        return repr(item).removesuffix(".0")
    if isinstance(item, list):
        return "[" + ",".join(map(as_text, item)) + "]"
    if isinstance(item, dict):
        return "{" + ",".join(f"{key}={as_text(field)}" for key, field in item.items()) + "}"
    return "" if item is None else str(item)


def as_typed(item: Any) -> Any:
    """The value as a function gets it, where every number is a double."""
    if isinstance(item, list):
        return [as_typed(element) for element in item]
    if isinstance(item, dict):
        return {key: as_typed(field) for key, field in item.items()}
    return float(item) if isinstance(item, int) and not isinstance(item, bool) else item


def is_row(item: Any) -> bool:
    return isinstance(item, list) and bool(item) and all(type(element) in (int, float) for element in item)


def is_matrix(rows: list[Any]) -> bool:
    return bool(rows) and all(is_row(row) and len(row) == len(rows[0]) for row in rows)


def _parameter(placeholder: re.Match[str], params: Params, where: str) -> Any:
    if name := spelling(placeholder[1], params):
        return params[name]
    if " " in placeholder[1]:
        return placeholder[0]
    raise RoostError(
        f"{where}: {placeholder[0]} names no parameter. {suggestion(placeholder[1], params)} "
        'If the braces are plain text, write {literal: "..."}.'
    )
