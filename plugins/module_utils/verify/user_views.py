"""Parameters and variables, as the user's Python code gets them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import listing
from .matfile.reader import MatFile
from .matfile.value import Value
from .stage import OUTPUT, Stage

with suppress(ImportError):  # the modules say what is missing
    import numpy as np


class MissingError(KeyError):
    """The result lacks what a check looked up, which is no fault of the check."""


class AnyCaseParams(dict[str, Any]):
    """A name that is not there as it is spelt is looked up whatever its capitals."""

    def _spelling(self, name: object) -> str | None:
        return next((key for key in self if str(key).lower() == str(name).lower()), None)

    def __missing__(self, name: str) -> Any:
        if (key := self._spelling(name)) is None:
            raise KeyError(name)
        return self[key]

    def __contains__(self, name: object) -> bool:
        return self._spelling(name) is not None

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


class _Fields(dict[Any, Any]):
    def __missing__(self, name: Any) -> Any:
        raise MissingError(f"expected a field {name}, found {listing(map(str, self))}")


class Variables(Mapping[str, Any]):
    """A file's variables, each loaded when it is first looked up. `path` is the file itself."""

    def __init__(self, path: Path, file: MatFile | None, stage: Stage) -> None:
        self.path = path
        self._file = file
        self._names = file.outlines.keys() if file else {}.keys()
        self._stage = stage
        self._given: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if self._file is None or name not in self._names:
            raise MissingError(f"expected a variable {name}, found {listing(self._names)}")
        if name not in self._given:
            with self._stage.at(OUTPUT):
                self._given[name] = _plain(self._file.load([name])[name])
        return self._given[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _plain(value: Value) -> Any:
    if isinstance(value.data, dict):
        return _Fields({name: _plain(field) for name, field in value.data.items()})
    if isinstance(value.data, list):
        return np.fromiter(map(_plain, value.data), object, len(value.data)).reshape(value.shape, order="F")
    if value.matlab_class == "char":
        rows = value.data.ravel().tolist()
        return rows if len(rows) > 1 else "".join(rows)
    is_one_text = value.count == 1 and getattr(value.data, "dtype", None) == np.dtype(object)
    return value.data.item() if is_one_text and not value.is_column else value.data
