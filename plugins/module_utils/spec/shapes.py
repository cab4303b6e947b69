"""The JSON Schema of what a parser takes, kept on the parser itself. `make reference` puts them together.

A shape may allow more than its parser does, but never less. A parser without one takes any value.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Shape = dict[str, Any]
P = TypeVar("P", bound=Callable[..., Any])


def of(parser: Callable[..., Any]) -> Shape:
    return dict(getattr(parser, "shape", {}))


def takes(**shape: Any) -> Callable[[P], P]:
    def mark(parser: P) -> P:
        vars(parser)["shape"] = shape
        return parser

    return mark


def like(*parsers: Callable[..., Any]) -> Callable[[P], P]:
    """For a parser that hands its value to one of these."""
    return takes(anyOf=[of(parser) for parser in parsers]) if len(parsers) > 1 else takes(**of(parsers[0]))
