"""The text that turns an app's calls of parpool into calls of Roost's own functions, which size and seed the pool."""

from collections.abc import Iterator, Mapping

from .matlab_code.outline import method_calls, outline, uses_of
from .matlab_code.syntax import parse, parts


def function_offsets(code: Mapping[str, bytes]) -> dict[str, list[int]]:
    """By file, where `roost_` goes before the name."""
    calls = ((name, uses_of(parse(text), "parpool")) for name, text in code.items() if b"parpool" in text)
    return {name: offsets for name, offsets in calls if offsets}


def method_insertions(code: Mapping[str, bytes]) -> dict[str, list[tuple[int, str]]]:
    """By file, what makes a call of worker/roost_parpool_of.m out of `c.parpool(3)`."""
    found = ((name, list(_insertions(text))) for name, text in code.items() if b".parpool" in text)
    return {name: insertions for name, insertions in found if insertions}


def _insertions(text: bytes) -> Iterator[tuple[int, str]]:
    """Nothing can be taken out of a file, so the method's name becomes a string. A package is no variable."""
    for call, last in method_calls(parse(text), "parpool", {"parcluster", *outline(text).variables}):
        if text[last.start_byte - 1 : last.start_byte] == b".":
            yield call.start_byte, "roost_parpool_of("
            yield last.start_byte - 1, ", '"
            yield (last.children[1].end_byte, "', ") if parts(last)[1:] else (last.end_byte, "')")
