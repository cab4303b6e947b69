"""Verifying files, one at a time, so that none can crash or hang the caller."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from os.path import abspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..spec.rules import Rules
from ..spec.values import Params
from .problems import Problem, RejectedError
from .stage import CHECK, REFERENCE

if TYPE_CHECKING:
    from .child import Child

_MOST_HANGS = 2


@dataclass(frozen=True)
class Passed:
    checked: list[dict[str, Any]]  # variable, entries and rules
    collected: dict[str, Any]


class Checker:
    """A context manager. Its child process starts at first use, and again after a hang or a crash."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._hangs: Counter[tuple[str, int]] = Counter()

    def __enter__(self) -> Checker:
        return self

    def __exit__(self, *error: object) -> None:
        self._stop()

    def verify(self, path: Path, rules: Rules, params: Params, files: Mapping[str, Path], folder: Path) -> Passed:
        """Raise RejectedError at the first fault. `rules` are filled, and `files` says where those they name lie."""
        places = {name: abspath(files[name]) for name in rules.files}
        for name, place in places.items():
            if self._hangs[place, rules.timeout] >= _MOST_HANGS:
                raise RejectedError("broken_check", f"{name} {_overran(rules)} for other results, so it was not tried")
        arguments = (abspath(path), rules, dict(params), places, abspath(folder))
        return Passed(*self._call("verify_file", arguments, rules, places))

    def describe(self, path: Path, limits: Rules) -> dict[str, Any]:
        """A MAT-file's format, and the name, class and shape of each variable."""
        return dict(self._call("describe_file", (abspath(path), limits.max_size), limits, {}))

    def _call(self, function: str, arguments: tuple[Any, ...], rules: Rules, places: Mapping[str, str]) -> Any:
        from .child import Child, CrashedError, HungError  # imports scipy, once for all the children

        if self._child and not self._child.is_alive():
            self._stop()
        child = self._child = self._child or Child()
        try:
            answer = child.call(function, arguments, rules.timeout)
        except (HungError, CrashedError) as error:
            self._stop()
            culprit = {REFERENCE: rules.reference, CHECK: rules.check}.get(child.stage.now)
            how = _overran(rules) if isinstance(error, HungError) else f"crashed ({error})"
            if not culprit:
                raise RejectedError("unreadable_output", f"the reader {how}") from error
            self._hangs[places[culprit], rules.timeout] += isinstance(error, HungError)
            raise RejectedError("broken_check", f"{culprit} {how}") from error
        except BaseException:  # a late answer must not be taken for the next file's
            self._stop()
            raise
        if isinstance(answer, Problem):
            raise RejectedError(answer.cause, answer.detail)
        return answer

    def _stop(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None


def _overran(rules: Rules) -> str:
    return f"did not finish in {rules.timeout:,}s (timeout)"
