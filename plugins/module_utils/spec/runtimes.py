"""`roost_runtimes`, as frozen and checked values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from . import fields

_FIELDS: dict[str, fields.Parser[Any]] = {"engine": fields.one_of("octave"), "root": fields.absolute_path}


@dataclass(frozen=True)
class Runtime:
    name: str
    engine: str
    root: str | None = None


def parse_runtimes(raw: Any) -> dict[str, Runtime]:
    sections = fields.sections(raw, "roost_runtimes", _FIELDS, required=["engine"])
    return {name: Runtime(name, **section) for name, section in sections.items()}
