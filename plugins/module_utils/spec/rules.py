"""The `verify` section: what a right result is."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from . import fields, shapes, values
from .fields import setting

_INDEX = r"[1-9][0-9]*(?:, ?[1-9][0-9]*)*"
PATH_STEP = rf"\.({fields.IDENTIFIER})|\(({_INDEX})\)|\{{({_INDEX})\}}"
PATH = rf"{fields.IDENTIFIER}(?:{PATH_STEP})*"

_CLASSES = [
    *("double", "single", "logical", "char", "string", "cell", "struct", "table", "timetable", "categorical"),
    *("datetime", "duration", "calendarDuration", "containers.Map", "dictionary", "function_handle"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
]
_SLIPS = r"float|numeric|integer|Double|Single|U[Ii]nt(8|16|32|64)|Int(8|16|32|64)"  # the first three are for isa()


@shapes.takes(type="string", examples=_CLASSES)
def _class(raw: Any, where: str) -> str:
    """Any name will do, since it may be the user's own, but for a slip in naming a class of numbers."""
    is_name = isinstance(raw, str) and re.fullmatch(rf"{fields.IDENTIFIER}(\.{fields.IDENTIFIER})*", raw)
    if raw not in _CLASSES and (not is_name or re.fullmatch(_SLIPS, raw)):
        raise fields.wrong(where, f"a class as class() gives it ({', '.join(_CLASSES)}, or one of your own)", raw)
    return str(raw)


_VARIABLE_FIELDS: dict[str, fields.Parser[Any]] = {
    "class": _class,
    "shape": fields.list_of(values.template),
    "finite": fields.boolean,
    "min": values.template,
    "max": values.template,
    "equals": values.template,
}
_variable = fields.or_blank(fields.record("variable", _VARIABLE_FIELDS))
_path = fields.matching(PATH, "a MATLAB name, or a path such as stats.p, runs(2).p or names{1}")
_reference = fields.matching(r"[^\0]+", "a .py file that defines expected(params), or a MAT-file")
_check = fields.matching(r"[^\0]+\.py", "a .py file that defines check(params, variables, folder)")


@dataclass(frozen=True)
class Rules:
    """The rules for one output. With none, it must load as a MAT-file and hold a variable."""

    variables: dict[str, dict[str, Any]] = setting(fields.mapping_of(_path, _variable), {})
    reference: str | None = setting(_reference)
    check: str | None = setting(_check)
    collect: list[str] = setting(fields.list_of(_path), [])
    rtol: float = setting(fields.tolerance, 0.0)
    atol: float = setting(fields.tolerance, 0.0)
    max_size: int = setting(fields.megabytes, 4096)  # megabytes, once loaded
    timeout: int = setting(fields.seconds, 300)  # seconds

    @property
    def files(self) -> list[str]:
        """The user's files that these rules name."""
        return [name for name in (self.reference, self.check) if name]

    def filled(self, params: values.Params, where: str) -> Rules:
        """These rules for one task."""
        variables = {
            name: _filled(rules, params, f"{where}.variables.{name}") for name, rules in self.variables.items()
        }
        files = {key: values.fill(getattr(self, key), params, f"{where}.{key}") for key in ("reference", "check")}
        return replace(self, variables=variables, **files)


def _filled(unfilled: dict[str, Any], params: values.Params, where: str) -> dict[str, Any]:
    rules = {rule: values.fill(item, params, f"{where}.{rule}") for rule, item in unfilled.items()}
    if "shape" in rules:
        sizes = [values.as_text(size) for size in rules["shape"]]
        if len(sizes) < 2 or not all(size.isdecimal() for size in sizes):
            raise fields.wrong(f"{where}.shape", "two or more whole numbers, as size() gives them", rules["shape"])
        rules["shape"] = [int(size) for size in sizes]
    rules.update({rule: _bound(rules[rule], f"{where}.{rule}") for rule in ("min", "max") if rule in rules})
    if rules.get("min", -math.inf) > rules.get("max", math.inf):
        raise fields.wrong(f"{where}.max", f"at least min ({values.as_text(rules['min'])})", rules["max"])
    return rules


def _bound(raw: Any, where: str) -> float:
    if re.fullmatch(r"[+-]?[0-9]{1,18}", str(raw)):
        return int(raw)  # which keeps a bound on 64-bit integers exact
    with suppress(ValueError):
        if not math.isnan(number := float(str(raw))):
            return number
    raise fields.wrong(where, "a number", raw)


parse_rules = fields.or_blank(fields.record_of(Rules, "rules"))
