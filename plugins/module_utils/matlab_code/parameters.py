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
_ALL = ("all", "variables", "classes", "java", "-all", "-a", "-v", "-variables")
_EXCEPT = ("-except", "-x", "-exclusive")
_HARMLESS = ("clc", "close", "format", "tic", "warning")
_TESTS = ("exist", "isvarname", "who", "whos")  # they read a variable by its name
_SET_UNSEEN = ("load", "eval", "evalc", "evalin", "assignin", "run", "source")
_CONSTANT_FUNCTIONS = frozenset(
    (
        "true false pi Inf inf NaN nan eps zeros ones eye linspace logspace sqrt exp log log2 log10 deg2rad round "
        "floor ceil struct cell single double int32 int64 uint8 uint32 logical string char fullfile"
    ).split()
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
    globals: dict[Place, list[str]] = field(default_factory=dict)
    clears: dict[Place, list[str]] = field(default_factory=dict)  # each with the names that it may end on purpose
    unseen: dict[Place, list[str]] = field(default_factory=dict)  # a load or eval, and the names that are read later
    found: dict[str, str] = field(default_factory=dict)  # what a read finds in place of a given value; '' is nothing
    read: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)


ScriptNamed = Callable[[str], "tuple[str, Source] | None"]  # the file and code of a name, if it is a script


def flow_of(file: str, source: Source, script_named: ScriptNamed, *, has_other_scripts: bool = False) -> Flow:
    """With `has_other_scripts`, a statement that is only a name may run one that `script_named` does not know."""
    follower = _Follower(script_named, has_other_scripts)
    for name, code, step in _inlined(file, source, script_named, follower.flow.files):
        follower.take(step, code, Place(name, line_of(step.node), step.node.end_byte))
    return follower.flow


class _Watch(NamedTuple):
    """A statement that may set any variable."""

    later: list[str]
    before: set[str]
    is_in_loop: bool


class _Follower:
    def __init__(self, script_named: ScriptNamed, has_other_scripts: bool) -> None:
        self.flow = Flow()
        self._has_other_scripts = has_other_scripts
        self._script_named = script_named
        self._used: set[str] = set()  # since the last clear of all
        self._held: dict[str, str] = {}  # the constants, and '' for what a clear has named
        self._spared: list[str] | None = None  # by the last clear of all
        self._watches: list[_Watch] = []

    def take(self, step: Step, code: Source, place: Place) -> None:
        if step.kind is Kind.READ:
            self._call(step, [word for word in map(code.literal, step.arguments) if word], place)
        elif _overlaps(step.name, self._used):
            for watch in (watch for watch in self._watches if watch.is_in_loop):  # its next round finds this value
                watch.later[:] = [name for name in watch.later if not _overlaps(name, {step.name})]
        elif step.kind is Kind.DECLARE:
            self.flow.globals.setdefault(place, []).append(step.name)
        elif step.kind is Kind.SET and not step.is_conditional and step.value and _is_constant(code, step.value):
            self.flow.constants[place] = step.name
            self._held[step.name] = code.text(step.value)
            for watch in self._watches:
                watch.before.add(step.name)
        else:
            self.flow.overwrites.setdefault(step.name, place)

    def _call(self, step: Step, words: list[str], place: Place) -> None:
        tested = words[:1] if step.name in _TESTS else []
        evaluated = NAME.findall(" ".join(words)) if step.name in ("eval", "evalc") else []
        for name in (step.name, *tested, *evaluated):
            self._read(name)
        if step.node.parent is None or step.node.parent.type not in ("source_file", "block"):
            return
        is_unknown = self._has_other_scripts and not step.arguments and not self._script_named(step.name)
        if step.name in _CLEARS:
            self._clear(words, place)
        elif is_unknown or (step.name in _SET_UNSEEN and not _runs_a_script(step, words, self._script_named)):
            self._watches.append(_Watch(self.flow.unseen.setdefault(place, []), set(self._used), step.is_in_loop))

    def _read(self, name: str) -> None:
        for watch in self._watches:
            if not _overlaps(name, watch.before) and name not in watch.later:
                watch.later.append(name)
        if name not in self._used:
            variable = name.partition(".")[0]
            held = {each: text for each, text in self._held.items() if _overlaps(name, {each})}
            is_cleared = self._spared is not None and variable not in self._spared
            self.flow.found |= held or ({variable: ""} if is_cleared else {})
        self._used.add(name)
        self.flow.read.add(name)

    def _clear(self, words: list[str], place: Place) -> None:
        """After a clear of all, a script starts afresh."""
        names = [word for word in words if word not in _ALL]
        if names and names[0] not in _EXCEPT:
            self.flow.clears[place] = sorted({name.partition(".")[0] for name in self._used})
            self._held |= {name: "" for name in names if not _overlaps(name, self._used)}
        else:
            self.flow.clears[place] = []
            self._spared = names
            self._used = {name for name in self._used if name.partition(".")[0] in names}
            self._held = {name: text for name, text in self._held.items() if name.partition(".")[0] in names}
            self._watches.clear()


def overwritten_arguments(source: Source) -> dict[int, int]:
    """The line at which a function always sets or clears an argument before it reads it, by the argument's position."""
    function = parts(source.root)[0]
    positions = {name: number for number, name in enumerate(arguments_of(source, function))}
    found: dict[int, int] = {}
    taken = list(steps(source, function))
    later = {step.variable for step in taken if step.kind is Kind.READ}
    for step in taken:
        is_command = step.node.type == "command" and step.name not in (*_CLEARS, *_HARMLESS)
        if is_command or step.name in ("nargin", "eval", "evalc", "save", *_TESTS):
            break  # it may be a default, or have been read unseen
        words = [word for word in map(source.literal, step.arguments) if word not in _ALL]
        if step.name in _CLEARS and not step.is_conditional:
            is_spared = bool(words) and words[0] in _EXCEPT
            names = [name for name in positions if (not words or (name in words) != is_spared) and name in later]
            found |= {positions.pop(name): line_of(step.node) for name in names}
        position = positions.pop(step.variable, None)
        if position is not None and step.kind is Kind.SET and step.name == step.variable and not step.is_conditional:
            found[position] = line_of(step.node)
    return found


def _inlined(
    file: str, source: Source, script_named: ScriptNamed, seen: set[str]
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


def _runs_a_script(step: Step, words: list[str], script_named: ScriptNamed) -> bool:
    return bool(step.name in ("run", "source") and words and script_named(script_name(words[0])))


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
