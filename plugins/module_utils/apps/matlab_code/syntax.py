"""Parsing MATLAB code, and Octave's dialect of it. This is the only file that knows the parser."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any, cast

from ...errors import RoostError

if TYPE_CHECKING:
    from tree_sitter import Node as Node  # pylint: disable=useless-import-alias  # for the other files
else:  # a bare host has no parser
    Node = Any

BLOCKS = ("source_file", "block")
_BOM = b"\xef\xbb\xbf"
# Only comments and text hold other characters than ASCII, in whatever encoding the editor had.
_AS_ASCII = bytes(range(128)) + b"_" * 128
_LONE_RETURN = re.compile(rb"\r(?!\n)")
# Octave's own spellings, each with MATLAB code of the same structure that is no longer.
_DIALECT = {
    rb"#": b"%",
    rb"!": b"~",
    rb"\\[\\\"]": b"__",
    rb"\*\*": b"^",
    rb"(?<=[\w)])(?:\+\+|--)(?=[ \t]*[;,\r\n])": b"+1",
    rb"(?:\+\+|--)(?=\w)": b"1+",
    rb"\.?[-+*/^|&]=": b"+",
    rb"\bend(?:if|for|parfor|while|switch|function|classdef|methods|properties|_try_catch|_unwind_protect)\b": b"end",
    rb"\bunwind_protect_cleanup\b": b"",
    rb"\bunwind_protect\b": b"if 1",
    rb"\bdo(?=[ \t]*[\r\n#%])": b"",
    rb"\buntil(?=[ \t]*[(!~\w])": b"1+",
}
# The parser misreads these without an error: as a call, and as a word of a command.
_MISREAD = re.compile(rb"\bendfunction\b|(?<=[ \t])#(?![{}])")
# It takes a command for an expression if its first word stands on the next line.
_BEFORE_FIRST_WORD = re.compile(
    rb"""^(?:[^%#'"\n]*[;,])?[ \t]*(?:clear|clearvars|load|save)((?:[ \t]*\.\.\..*\n)+)(?=[ \t]*[-\w*'])""",
    re.MULTILINE,
)
# The rows of a long matrix: numbers, and perhaps names after the first. Data in this form can be most of an app.
_ROWS = re.compile(rb"^(?:[ \t]*[-+]?\.?\d(?!.*\.\.\.)[-+.,\w \t]*(?:;[ \t]*)?\r?\n){20,}", re.MULTILINE)
_NAME = re.compile(rb"(?<![\w.])[A-Za-z][\w.]*")
_OCTAVE = re.compile(b"|".join(b"(%s)" % pattern for pattern in _DIALECT))


class NoParserError(RoostError):
    """Another Python of this host may have it."""


@dataclass(frozen=True)
class Source:
    """The tree's offsets are those of the file, from which all text is taken. It lacks most rows of a long matrix."""

    data: bytes
    root: Node

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def literal(self, node: Node) -> str | None:
        """The text of a string, or of a word in command syntax."""
        if node.type not in ("string", "command_argument"):
            return None
        typed = self.text(node)
        quote = typed[:1]
        return typed[1:-1].replace(quote * 2, quote) if quote in ("'", '"') and typed.endswith(quote) else typed


def parse(data: bytes) -> Source:
    """Never fails. What is neither MATLAB nor Octave stands in the tree as nodes of the type ERROR."""
    code = b" " * len(_BOM) + data[len(_BOM) :] if data.startswith(_BOM) else data
    code = _LONE_RETURN.sub(b"\n", code.translate(_AS_ASCII)) + b"\n"
    code = _MISREAD.sub(lambda found: b"%" if found[0] == b"#" else b"end".ljust(len(found[0])), code)
    root = _tree(code)
    if root.has_error and (translated := _OCTAVE.sub(_in_matlab, code)) != code:
        root = min(root, _tree(translated), key=_unparsed_bytes)
    return Source(data, root)


def head(data: bytes, word: bytes) -> Source:
    """As `parse`, up to the first statement that holds this word, or else whole. It is much quicker for a long file."""
    end = data.find(word)
    while end >= 0 and (end := data.find(b"\n", end)) >= 0 and not any(mark in data[:end] for mark in (b"%{", b"#{")):
        if parts((source := parse(data[:end])).root):
            return source
        end = data.find(word, end)
    return parse(data)


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def parts(node: Node) -> list[Node]:
    """Its children, without comments and punctuation."""
    return [child for child in node.named_children if child.type not in ("comment", "line_continuation")]


def is_statement(node: Node) -> bool:
    return node.parent is not None and node.parent.type in BLOCKS


def _tree(code: bytes) -> Node:
    """The parser is shown no repeated rows, and a space for a continuation. Offsets and line numbers stay."""
    parser, shown, hidden = _parser(), bytearray(code), list(_repeated_rows(code))
    for found in _BEFORE_FIRST_WORD.finditer(code) if b"..." in code else ():
        shown[found.start(1)] = ord(" ")
        hidden.append((found.start(1) + 1, found.end(1)))
    from tree_sitter import Range

    edges = [0, *chain(*sorted(hidden)), len(code)]
    lines = accumulate((code.count(b"\n", start, end) for start, end in zip(edges, edges[1:])), initial=0)
    points = [(line, edge - code.rfind(b"\n", 0, edge) - 1) for line, edge in zip(lines, edges)]
    parser.included_ranges = [Range(*each) for each in zip(points[::2], points[1::2], edges[::2], edges[1::2])]
    return cast(Node, parser.parse(bytes(shown)).root_node)


def _repeated_rows(code: bytes) -> Iterator[tuple[int, int]]:
    """The spans of those that hold no name which an earlier row of their matrix does not."""
    for rows in _ROWS.finditer(code):
        first, *others = rows[0].splitlines(keepends=True)
        names, start = set(_NAME.findall(first)), rows.start() + len(first)
        end = start
        for row in others:
            if not names.issuperset(own := _NAME.findall(row)):
                names.update(own)
                yield from [(start, end)] * (start < end)
                start = end + len(row)
            end += len(row)
        yield from [(start, end)] * (start < end)


def _in_matlab(spelling: re.Match[bytes]) -> bytes:
    return list(_DIALECT.values())[(spelling.lastindex or 1) - 1].ljust(len(spelling[0]))


def _unparsed_bytes(root: Node) -> int:
    total, nodes = 0, [root]
    while nodes:
        node = nodes.pop()
        if node.is_error or node.is_missing:
            total += node.end_byte - node.start_byte + 1
        else:
            nodes += (child for child in node.children if child.has_error)
    return total


@cache
def _parser() -> Any:
    try:
        import tree_sitter
        import tree_sitter_matlab
    except ImportError as error:
        raise NoParserError(
            f"Expected the Python packages tree-sitter and tree-sitter-matlab for {sys.executable}, to read MATLAB "
            "code, found none. On the controller, install them with pip. On the submit host, run the provision stage."
        ) from error

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_matlab.language()))
