"""Calling the user's reference and check, and telling whose fault a failure is."""

import copy
import dis
import re
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from ..model.causes import RejectedError
from ..spec.rules import PATH
from ..spec.values import Params
from .user_views import AnyCaseParams, MissingError, Variables

with suppress(ImportError):  # the modules say what is missing
    import numpy as np

_LONGEST_MESSAGE = 1000


def call_reference(name: str, path: str, params: Params) -> Mapping[str, Any]:
    """What the reference at `path`, which the user knows as `name`, expects of one task."""
    function = _function(name, path, "expected(params)")
    try:
        expected = function(AnyCaseParams(copy.deepcopy(params)))
    except BaseException as error:
        raise RejectedError("broken_check", _explain(error, name, path)) from error
    if not isinstance(expected, Mapping) or not expected:
        raise RejectedError("broken_check", f"{name} must define expected(params), returning a dict of variables")
    for key, item in expected.items():
        if not isinstance(key, str) or not re.fullmatch(PATH, key) or item is None:
            raise RejectedError(
                "broken_check", f"{name}: expected a variable's name and value, found {key!r}: {item!r:.80}"
            )
    return expected


def call_check(name: str, path: str, params: Params, variables: Variables, folder: Path) -> None:
    function = _function(name, path, "check(params, variables, folder)")
    try:
        answer = function(AnyCaseParams(copy.deepcopy(params)), variables, folder)
    except RejectedError:  # from loading a variable
        raise
    except BaseException as error:
        cause = "wrong_result" if _is_verdict(error, path) else "broken_check"
        raise RejectedError(cause, _explain(error, name, path)) from error
    if answer is None:
        return
    if not isinstance(answer, (bool, np.bool_, np.ndarray)) or np.asarray(answer).dtype != bool:
        raise RejectedError("broken_check", f"{name}: expected check to return nothing or raise, found {answer!r:.80}")
    if not np.all(answer):  # meant as a verdict, so it must not pass
        raise RejectedError("wrong_result", f"{name}: check returned False")


def _function(name: str, path: str, signature: str) -> Any:
    try:
        function = getattr(_module(path), signature.partition("(")[0], None)
    except BaseException as error:
        raise RejectedError("broken_check", _explain(error, name, path)) from error
    if not callable(function):
        raise RejectedError("broken_check", f"{name} must define {signature}")
    return function


@cache
def _module(path: str) -> ModuleType:
    module = ModuleType(f"roost_user_{len(sys.modules)}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # where dataclasses look for it
    code = compile(Path(path).read_bytes(), path, "exec", dont_inherit=True, optimize=0)  # which keeps its asserts
    exec(code, vars(module))
    return module


def _is_verdict(error: BaseException, path: str) -> bool:
    """Whether a check raised this to reject the result, as it does with any `raise` statement of its own."""
    if isinstance(error, (AssertionError, ValueError, MissingError)):
        return True
    last: Any = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    return bool(code.co_filename == path and dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS")


def _explain(error: BaseException, name: str, path: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == path:
        return f"{name}, line {error.lineno}: SyntaxError: {error.msg}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    where = f"{name}, line {frames[-1].lineno}" if frames else name
    if isinstance(error, MissingError):
        return f"{where}: {error.args[0]}"
    message = str(error).strip() or (frames[-1].line if frames else "")  # a bare assert speaks for itself
    return f"{where}: {type(error).__name__}: {message:.{_LONGEST_MESSAGE}}"
