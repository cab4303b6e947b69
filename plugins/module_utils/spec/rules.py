"""The `verify` section: what a right result is."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from . import fields, values

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_VARIABLE_FIELDS: dict[str, fields.Parser[Any]] = {
    "class": fields.one_of("double", "single", "logical", "char", "cell", "struct", *_INTEGERS),
    "shape": fields.list_of(values.template),
    "finite": fields.boolean,
    "equals": values.template,
}


@dataclass(frozen=True)
class Rules:
    """The rules for one MAT-file."""

    variables: dict[str, dict[str, Any]] = field(default_factory=dict)
    reference: str | None = None
    rtol: float = 0.0
    atol: float = 0.0

    def filled(self, params: values.Params, where: str) -> Rules:
        """These rules for one task."""
        variables = {}
        for name, rules in self.variables.items():
            here = f"{where}.variables.{name}"
            variables[name] = {rule: values.fill(item, params, f"{here}.{rule}") for rule, item in rules.items()}
            shape = variables[name].get("shape", [1, 1])
            if len(shape) < 2 or not all(values.as_text(size).isdecimal() for size in shape):
                raise fields.wrong(f"{here}.shape", "two or more whole numbers, as size() gives them", shape)
        return replace(self, variables=variables)


def _variable(raw: Any, where: str) -> dict[str, Any]:
    return fields.section({} if raw is None else raw, where, _VARIABLE_FIELDS)


_FILE_FIELDS: dict[str, fields.Parser[Any]] = {
    "variables": fields.mapping_of(fields.identifier, _variable),
    "reference": fields.matching(r"[^\0]+\.py", "a Python file that defines expected(params)"),
    "rtol": fields.tolerance,
    "atol": fields.tolerance,
}


def parse_rules(raw: Any, where: str) -> Rules:
    return Rules(**fields.section({} if raw is None else raw, where, _FILE_FIELDS))
