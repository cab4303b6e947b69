"""Calling the user's `expected(params)`."""

from __future__ import annotations

import copy
import io
import runpy
import traceback
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

from ..spec.values import Params
from .problems import RejectedError


def expected_variables(name: str, path: Path, params: Params) -> Mapping[str, Any]:
    """The variables that the reference at `path`, which the user knows as `name`, expects of one task."""
    try:
        with redirect_stdout(io.StringIO()):  # a module's output is its result
            function = _definitions(path).get("expected")
            expected = function(copy.deepcopy(params)) if callable(function) else None
    except (Exception, SystemExit) as error:
        raise RejectedError("broken_check", f"{name}{_explain(error, path)}") from error
    if not isinstance(expected, Mapping) or not expected:
        raise RejectedError("broken_check", f"{name} must define expected(params), returning a dict of variables")
    return expected


@cache
def _definitions(path: Path) -> dict[str, Any]:
    return runpy.run_path(str(path))


def _explain(error: BaseException, path: Path) -> str:
    if isinstance(error, SyntaxError):
        return f", line {error.lineno}: SyntaxError: {error.msg}"
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    return f"{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"
