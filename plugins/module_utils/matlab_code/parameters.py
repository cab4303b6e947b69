"""What a script does to its variables before it first reads them, which is when they are a campaign's parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from .outline import NAME, arguments_of, script_name
from .steps import Kind, Step, steps
from .syntax import Source, line_of, parts

if TYPE_CHECKING:
    from tree_sitter import Node

_CLEARS = ("clear", "clearvars")
_TESTS = ("exist", "isvarname", "who", "whos")  # they read a variable by its name
_SET_UNSEEN = ("load", "eval", "evalc", "evalin", "assignin", "run", "source")
_CONSTANT_FUNCTIONS = frozenset(
    "true false pi Inf inf NaN nan eps zeros ones eye linspace logspace sqrt exp log log2 log10 deg2rad round floor "
    "ceil struct cell single double int32 int64 uint8 uint32 logical string char fullfile".split()
)


class Place(NamedTuple):
    file: str
    line: int
    end: int  # the offset in the file at which the statement ends

    def __str__(self) -> str:
        return f"{self.file} line {self.line}"


@dataclass
class Flow:
    """Each place is before the first use of a name, in the script or in those that it runs."""

    constants: dict[Place, str] = field(default_factory=dict)  # `name = 1`, perhaps with fields
    overwrites: dict[str, Place] = field(default_factory=dict)  # any other setting
    losses: dict[Place, list[str]] = field(default_factory=dict)  # a clear or global, and what it ends on purpose
    unseen: dict[Place, list[str]] = field(default_factory=dict)  # a load or eval, and the names that are read later
    read: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)


def flow_of(file: str, source: Source, script_named: Callable[[str], tuple[str, Source] | None]) -> Flow:
    """`script_named` gives the file and code of a name, if it is a script among the sources."""
    flow = Flow()
    used: set[str] = set()  # since the last clear
    watching: list[tuple[list[str], set[str]]] = []
    for name, code, step in _inlined(file, source, script_named, flow.files):
        place = Place(name, line_of(step.node), step.node.end_byte)
        words = [word for word in map(code.literal, step.arguments) if word]
        is_statement = step.node.parent is not None and step.node.parent.type in ("source_file", "block")
        if step.kind is Kind.READ:
            tested = words[:1] if step.name in _TESTS else []
            evaluated = NAME.findall(" ".join(words)) if step.name in ("eval", "evalc") else []
            for each in (step.name, *tested, *evaluated):
                for later, before in watching:
                    later += [each] if not _overlaps(each, before) and each not in later else []
                used.add(each)
                flow.read.add(each)
            if step.name in _CLEARS and is_statement:
                used, flow.losses[place] = _after_clear(used, words)
                watching.clear()
            elif step.name in _SET_UNSEEN and is_statement and not _runs_a_script(step, words, script_named):
                watching.append((flow.unseen.setdefault(place, []), set(used)))
        elif _overlaps(step.name, used):
            continue
        elif step.kind is Kind.DECLARE:
            flow.losses[place] = sorted(used)
        elif step.kind is Kind.SET and not step.is_conditional and step.value and _is_constant(code, step.value):
            flow.constants[place] = step.name
            for _later, before in watching:
                before.add(step.name)
        else:
            flow.overwrites.setdefault(step.name, place)
    return flow


def overwritten_arguments(source: Source) -> dict[int, int]:
    """The line at which a function always sets an argument before it reads it, by the argument's position."""
    function = parts(source.root)[0]
    positions = {name: number for number, name in enumerate(arguments_of(source, function))}
    found = {}
    for step in steps(source, function):
        if step.name in ("nargin", "eval", "evalc", "save", *_TESTS) or step.node.type == "command":
            if step.name not in (*_CLEARS, "clc", "close", "format", "tic", "warning"):
                break  # it may be a default, or have been read unseen
        position = positions.pop(step.variable, None)
        if position is not None and step.kind is Kind.SET and step.name == step.variable and not step.is_conditional:
            found[position] = line_of(step.node)
    return found


def _inlined(
    file: str, source: Source, script_named: Callable[[str], tuple[str, Source] | None], seen: set[str]
) -> Iterator[tuple[str, Source, Step]]:
    """The steps of a script, with those of each script that it runs in their place."""
    seen.add(file)
    for step in steps(source, source.root):
        yield file, source, step
        words = [word for word in map(source.literal, step.arguments) if word]
        called = _called(step, words)
        if called and (found := script_named(called)) and found[0] not in seen:
            for name, code, inner in _inlined(*found, script_named, seen):
                yield name, code, inner._replace(is_conditional=inner.is_conditional or step.is_in_loop)


def _called(step: Step, words: list[str]) -> str | None:
    if step.kind is not Kind.READ:
        return None
    if step.name in ("run", "source") and words:
        return script_name(words[0])
    return None if step.arguments else step.name


def _runs_a_script(step: Step, words: list[str], script_named: Callable[[str], object]) -> bool:
    return bool(step.name in ("run", "source") and words and script_named(script_name(words[0])))


def _after_clear(used: set[str], words: list[str]) -> tuple[set[str], list[str]]:
    """What still counts as used, and which of those the clear names. After a clear of all, a script starts afresh."""
    names = [word for word in words if word not in ("all", "variables", "classes", "-all", "-a", "-v", "-variables")]
    if not names:
        return set(), []
    if names[0] in ("-except", "-x", "-exclusive"):
        return {name for name in used if name.partition(".")[0] in names}, []
    return used, sorted(used)


def _overlaps(name: str, others: set[str]) -> bool:
    """Whether one of them is this name, holds it as a field, or is a field of it."""
    fields = name.split(".")
    holders = (".".join(fields[: end + 1]) for end in range(len(fields)))
    return not others.isdisjoint(holders) or any(other.startswith(f"{name}.") for other in others)


def _is_constant(source: Source, value: Node) -> bool:
    pending = [value]
    while pending:
        node = pending.pop()
        if node.type == "handle_operator":
            continue
        if node.type in ("lambda", "ERROR") or (
            node.type == "identifier" and source.text(node) not in _CONSTANT_FUNCTIONS
        ):
            return False
        pending += node.named_children
    return True
