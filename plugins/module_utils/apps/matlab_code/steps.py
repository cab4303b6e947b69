"""What a script or a function does with names, in the order in which it runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from .syntax import Node, Source, parts

_BRANCHES = ("if_statement", "elseif_clause", "else_clause", "case_clause", "otherwise_clause", "catch_clause")
LOOPS = ("for_statement", "while_statement")
_NO_CODE = ("function_definition", "function_signature", "function_output", "function_arguments", "string", "comment")
_DOTTED = ("metaclass_operator", "property_name", "superclass")
_LABELLED = ("property", "attribute", "enum")  # they begin with a name that is neither a variable nor a call
_UPDATES = ("+=", "-=", "*=", "/=", "^=", "|=", "&=", ".*=", "./=", ".^=")  # Octave's, which parse as commands
_IS_ASSIGNED = re.compile(rb"[ \t]*=(?!=)")


class Kind(Enum):
    READ = "read"  # a variable, or a call: MATLAB's syntax does not tell them apart
    SET = "set"
    SET_PART = "set a part"  # by an index, or a computed field
    DECLARE = "declare"  # global or persistent


class Step(NamedTuple):
    kind: Kind
    name: str  # with the fields or package members that follow it
    node: Node  # the call, or the statement that sets it
    arguments: tuple[Node, ...] = ()  # of a call
    value: Node | None = None  # of `name = value`
    is_conditional: bool = False
    is_in_loop: bool = False

    @property
    def variable(self) -> str:
        return self.name.partition(".")[0]


class _Place(NamedTuple):
    is_conditional: bool = False
    is_in_loop: bool = False
    bound: frozenset[str] = frozenset()  # the arguments of anonymous functions


def steps(source: Source, scope: Node) -> Iterator[Step]:
    """Of the file's root, a class or a function, without the functions that it defines."""
    name = scope.child_by_field_name("name")
    pending: list[tuple[Node | Step, _Place]] = [(node, _Place()) for node in reversed(parts(scope)) if node != name]
    while pending:  # not by recursion, since generated code has sums of thousands of terms
        item, place = pending.pop()
        if not isinstance(item, Step):
            pending += reversed(list(_contents(source, item, place)))
        elif item.variable not in place.bound:
            yield item._replace(is_conditional=place.is_conditional, is_in_loop=place.is_in_loop)


def name_of(source: Source, node: Node) -> str:
    """Of a variable, a call or a command. Anything else has none."""
    return source.text(parts(node)[0]) if node.type == "command" else _reference(source, node)[0]


def _contents(source: Source, node: Node, place: _Place) -> Iterator[tuple[Node | Step, _Place]]:
    children = parts(node)
    if node.type == "lambda" and children and children[0].type == "arguments":
        yield children[-1], place._replace(bound=place.bound | set(map(source.text, parts(children[0]))))
    elif node.type in LOOPS or node.type in _BRANCHES:
        inside = place._replace(is_conditional=True, is_in_loop=place.is_in_loop or node.type in LOOPS)
        for number, child in enumerate(children):
            if node.type == "catch_clause" and child.type == "identifier":
                yield Step(Kind.SET, source.text(child), child), inside
            else:
                yield child, place if number == 0 and node.type in ("if_statement", *LOOPS) else inside
    else:
        yield from ((item, place) for item in _in_order(source, node, children))


def _in_order(source: Source, node: Node, children: list[Node]) -> Iterator[Node | Step]:
    if node.type in ("identifier", "function_call", "field_expression"):
        name, arguments, inner = _reference(source, node)
        yield from inner
        is_chained = source.root.has_error and _IS_ASSIGNED.match(source.data, node.end_byte)  # Octave's a = b = 1
        kind = Kind.SET if is_chained and arguments is None else Kind.READ
        yield from [Step(kind, name, node, arguments or ())] if name else []
    elif node.type in ("assignment", "iterator") and len(children) > 1:
        yield from children[1:]
        targets = parts(children[0]) if children[0].type == "multioutput_variable" else children[:1]
        value = children[-1] if node.type == "assignment" and len(targets) == 1 else None
        for name, indices, inner in (_reference(source, target) for target in targets):
            yield from inner
            kind = Kind.SET if indices is None and not inner else Kind.SET_PART
            yield from [Step(kind, name, node, value=value)] if name else []
    elif node.type == "command":
        yield from _command(source, node, children)
    elif node.type in ("global_operator", "persistent_operator"):
        yield from (Step(Kind.DECLARE, source.text(child), node) for child in children)
    elif node.type in (*_DOTTED, "handle_operator") and all(child.type == "identifier" for child in children):
        yield Step(Kind.READ, ".".join(map(source.text, children)), node)
    elif node.type == "arguments":  # without the names of Name=value
        yield from (child for child in children if not (child.next_sibling and child.next_sibling.type == "="))
    elif node.type not in _NO_CODE:
        yield from children[node.type in _LABELLED :]


def _command(source: Source, node: Node, children: list[Node]) -> Iterator[Step]:
    name, words = source.text(children[0]), tuple(children[1:])
    if not name.startswith("!"):
        yield Step(Kind.READ, name, node, words)
    if words and source.text(words[0]) in _UPDATES:
        names = (source.text(word).strip("();") for word in words[1:])
        yield from (Step(Kind.READ, each, node) for each in names if each.isidentifier())
        yield Step(Kind.SET_PART, name, node)


def _reference(source: Source, node: Node) -> tuple[str, tuple[Node, ...] | None, list[Node]]:
    """For `a.b(1).c(d)`: the name a.b, what is in its brackets, and all the expressions within."""
    names: list[str] = []
    arguments: tuple[Node, ...] | None = None
    inner: list[Node] = []
    pending = [node]
    while pending:
        part = pending.pop()
        if part.type in ("function_call", "field_expression"):
            listed = parts(part)
            has_empty_brackets = part.type == "function_call" and len(listed) == 1
            pending += reversed([*listed, *part.children[-1:] * has_empty_brackets])
        elif part.type == "identifier":
            names += [source.text(part)] if arguments is None else []
        else:
            arguments = tuple(parts(part)) if arguments is None else arguments
            inner += [part] if part.is_named and part.type != "ignored_argument" else []
    return ".".join(names), arguments, inner
