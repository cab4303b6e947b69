"""Applying one file's rules."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from ..spec.rules import Rules
from ..spec.values import Params
from . import compare
from .matfile import read_variables
from .problems import RejectedError
from .reference import expected_variables


def verify_file(path: Path, rules: Rules, params: Params, reference: Path | None) -> list[dict[str, Any]]:
    """Return what was checked, variable by variable, or raise RejectedError at the first fault.

    `rules` are already filled for this task, and `reference` is where their reference lies on this host.
    """
    try:
        return _apply(path, rules, params, reference)
    except RejectedError:
        raise
    except Exception as error:  # such as too little memory: it must cost this file alone, not the whole run
        raise RejectedError("broken_check", f"could not be checked: {type(error).__name__}: {error}") from error


def _apply(path: Path, rules: Rules, params: Params, reference: Path | None) -> list[dict[str, Any]]:
    expected = expected_variables(str(rules.reference), reference, params) if reference else {}
    checked = []
    for name, found in read_variables(path, dict.fromkeys([*rules.variables, *expected])).items():
        own = rules.variables.get(name, {})
        passed = []
        if "class" in own:
            compare.check_class(name, found, own["class"])
            passed.append("class")
        if "shape" in own:
            compare.check_shape(name, found, [int(size) for size in own["shape"]])
            passed.append("shape")
        if own.get("finite"):
            compare.check_finite(name, found)
            passed.append("finite")
        if "equals" in own:
            compare.check_equal(name, found, own["equals"], rules.rtol, rules.atol)
            passed.append("equals")
        if name in expected:
            compare.check_equal(name, found, expected[name], rules.rtol, rules.atol)
            passed.append("reference")
        checked.append({"variable": name, "entries": math.prod(found.value.shape), "rules": passed or ["loads"]})
    return checked
