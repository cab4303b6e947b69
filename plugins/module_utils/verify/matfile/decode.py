"""From what scipy or mat-io loaded, and the variable's outline, to a Value."""

from __future__ import annotations

from typing import Any

from .arrays import decode_array
from .outline import Outline
from .value import Value


def decode(loaded: Any, outline: Outline | None) -> Value:
    """There is no outline inside an object, where mat-io's types tell the class."""
    if outline is None or outline.is_object:
        from .objects import decode_unoutlined  # imports pandas, which plain files have no use for

        return decode_unoutlined(loaded)
    return decode_array(loaded, outline, decode)
