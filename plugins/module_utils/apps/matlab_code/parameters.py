"""What a script does to its variables before it first uses them, which is when they are a campaign's parameters."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .outline import NAME, RUNS, arguments_of, may_return_before, script_path
from .steps import Kind, Step, steps
from .syntax import Node, Source, is_statement, line_of, parse, parts
from .uses import Site, is_used, may_precede

_CLEARS = ("clear", "clearvars")
_ALL = ("all", "variables", "classes", "java", "-all", "-a", "-v", "-variables", "*")
_ALWAYS_ALL = ("all", "-all", "*")  # whatever follows
_EXCEPT = ("-except", "-x", "-exclusive")
_HARMLESS = ("clc", "close", "format", "tic", "warning", "figure", *_CLEARS)
_TESTS = ("exist", "isvarname", "who", "whos")  # they read a variable by its name
_LISTS = ("who", "whos")
_READ_UNSEEN = ("eval", "evalc", "save", *_LISTS)
_SET_UNSEEN = ("load", "eval", "evalc", "evalin", "assignin", "run", "source")
_CONSTANT_FUNCTIONS = """
    true false pi Inf inf NaN nan eps zeros ones eye linspace logspace sqrt exp log log2 log10 deg2rad round floor ceil
    struct cell single double int32 int64 uint8 uint32 logical string char fullfile int8 int16 uint16 uint64 realmax
    realmin intmax intmin sin cos tan asin acos atan atan2 sind cosd tand rad2deg abs fix power pow2 complex repmat
    diag sprintf strcat num2str filesep""".split()


class Place(NamedTuple):
    file: str
    line: int
    end: int  # the offset in the file at which the statement ends
    start: int

    def __str__(self) -> str:
        return f"{self.file} line {self.line}"


@dataclass
class Flow:
    """Each place is before the first use of a name, in the script or in those that it runs."""

    constants: dict[Place, str] = field(default_factory=dict)  # `name = 1`, perhaps with fields
    overwrites: dict[str, Place] = field(default_factory=dict)  # any other setting
    emptied: dict[Place, list[str]] = field(default_factory=dict)  # by `global`, or a clear that names them
    clears: dict[Place, list[str]] = field(default_factory=dict)  # each with the names that it may end on purpose
    unseen: dict[Place, list[str]] = field(default_factory=dict)  # a load or eval, and the names that are read later
    loads: list[Place] = field(default_factory=list)  # those of them that are a load
    found: dict[str, str] = field(default_factory=dict)  # what a read finds in place of a given value; '' is nothing
    read: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)


class Surroundings(NamedTuple):
    """What the rest of the app has under a name."""

    script: Callable[[str], tuple[str, Source] | None] = lambda name: None  # its file and code
    # If it is a function that reaches into other workspaces: the names that it may read there.
    intruder: Callable[[str], Collection[str] | None] = lambda name: None
    globals_read: Callable[[str], Collection[str]] = lambda name: ()  # by a function, or those that it calls
    globals_reset: Callable[[str], Collection[str]] = lambda name: ()  # those of them that it sets first
    has_other_scripts: bool = False  # a statement that is only a name may run one that is not known

    def may_be_unknown_script(self, step: Step) -> bool:
        return self.has_other_scripts and is_statement(step.node) and not step.arguments and not self.script(step.name)


class _Taken(NamedTuple):
    site: Site
    place: Place
    runs_a_script: bool = False  # whose steps follow
    is_in_branch: bool = False  # its script is run by a conditional statement


def flow_of(file: str, source: Source, around: Surroundings) -> Flow:
    """Of a script, or of a file's main function."""
    follower = _Follower(around)
    for taken in _inlined(file, source, around):
        follower.take(taken)
        follower.flow.files.add(taken.place.file)
    return follower.flow


class _Watch(NamedTuple):
    """A statement that may set any variable."""

    later: list[str]
    before: set[str]
    is_in_loop: bool


class _Follower:
    def __init__(self, around: Surroundings) -> None:
        self.flow = Flow()
        self._around = around
        self._seen: set[str] = set()  # read or tested, since the last clear of all
        self._reads: dict[str, list[Site]] = {}
        self._tested: set[str] = set()
        self._changes: dict[str, list[Site]] = {}  # where each may have been changed, after its use
        self._globals: set[str] = set()
        self._held: dict[str, str] = {}  # the constants, and '' for what a clear has named
        self._spared: list[str] | None = None  # by the last clear of all
        self._watches: list[_Watch] = []

    def take(self, taken: _Taken) -> None:
        step, code, place = taken.site.step, taken.site.code, taken.place
        is_set = step.kind is Kind.SET and not step.is_conditional
        reads = [] if step.kind is Kind.READ else self._reads_of(step.name)
        may_be_read = any(may_precede(read, taken.site) for read in reads)
        if step.kind is Kind.DECLARE:
            self._globals.add(step.name)
        if step.kind is Kind.READ:
            self._call(taken)
        elif self._is_default(taken) or (may_be_read and (step.kind is Kind.DECLARE or is_used(reads, taken.site))):
            self._changes.setdefault(step.name, []).append(taken.site)
            for watch in (watch for watch in self._watches if watch.is_in_loop):  # its next round finds this value
                watch.later[:] = [name for name in watch.later if not _overlaps(name, {step.name})]
        elif step.kind is Kind.DECLARE:
            self.flow.emptied.setdefault(place, []).append(step.name)
        elif is_set and not may_be_read and step.value and _is_constant(code, step.value):
            self.flow.constants[place] = step.name
            self._held[step.name] = text = code.text(step.value)
            if step.name in self._seen and self.flow.found.get(step.name) != text:  # by a test, or another branch
                self.flow.found[step.name] = ""
            for watch in self._watches:
                watch.before.add(step.name)
        else:
            self.flow.overwrites.setdefault(step.name, place)

    def _reads_of(self, name: str) -> list[Site]:
        likely = (other for other in self._reads if other.partition(".")[0] == name.partition(".")[0])
        return [read for other in likely if _overlaps(other, {name}) for read in self._reads[other]]

    def _is_default(self, taken: _Taken) -> bool:
        """Whether a test for the variable may have decided that it is set."""
        step = taken.site.step
        is_conditional = step.kind is Kind.DECLARE or step.is_conditional or taken.is_in_branch
        return _overlaps(step.name, self._tested) and (
            is_conditional or may_return_before(taken.site.code, taken.place.end)
        )

    def _call(self, taken: _Taken) -> None:
        site, step = taken.site, taken.site.step
        words = _words(step, site.code)
        shared = () if taken.runs_a_script else sorted(self._globals.intersection(self._around.globals_read(step.name)))
        indirect = [*shared, *(_evaluated(step, words) if step.name in ("eval", "evalc") else ())]
        reset = [name for name in shared if name in self._around.globals_reset(step.name)]
        self._read(step.name, site)
        for name in (name for name in indirect if name not in reset):
            self._read(name, replace(site, is_indirect=True))
        for name in _tested(step, site.code):
            self._read(name)
            self._tested.add(name)
        self._follow_effects(taken, words)
        for name in reset:
            self._read(name, replace(site, is_indirect=True))

    def _follow_effects(self, taken: _Taken, words: list[str]) -> None:
        step, place = taken.site.step, taken.place
        if (whole := step.node.parent) and whole.type == "assignment" and is_statement(whole):
            if step.name != "evalc" and self._around.intruder(step.name) is None:
                return
            place = place._replace(end=whole.end_byte, start=whole.start_byte)
        elif not is_statement(step.node) or taken.runs_a_script:
            return
        if step.name in _CLEARS:
            is_certain = not step.is_conditional and not taken.is_in_branch
            self._clear(words, place, is_computed=len(words) < len(step.arguments), is_certain=is_certain)
            return
        known = self._around.intruder(step.name)
        if known is not None or step.name in _SET_UNSEEN or self._around.may_be_unknown_script(step):
            later = self.flow.unseen.setdefault(place, [])
            self.flow.loads += [place] if step.name == "load" else []
            before = {*self._free_to_change(taken.site), *self._tested, *(known or ())}
            self._watches.append(_Watch(later, before, step.is_in_loop))

    def _free_to_change(self, site: Site) -> set[str]:
        """The names that have been used, or that may no longer hold the campaign's value."""
        changed = {name for name, sites in self._changes.items() if any(may_precede(each, site) for each in sites)}
        used = {name for name, reads in self._reads.items() if name not in changed and is_used(reads, site)}
        for name in used:
            self._changes.setdefault(name, []).append(site)
        return changed | used

    def _read(self, name: str, site: Site | None = None) -> None:
        """Without a site, it is only tested for."""
        if site:
            self._reads.setdefault(name, []).append(site)
        for watch in self._watches:
            if not _overlaps(name, watch.before) and name not in watch.later:
                watch.later.append(name)
        if name not in self._seen:
            variable = name.partition(".")[0]
            held = {each: text for each, text in self._held.items() if _overlaps(name, {each})}
            is_cleared = self._spared is not None and variable not in self._spared
            self.flow.found |= held or ({variable: ""} if is_cleared else {})
        self._seen.add(name)
        self.flow.read.add(name)

    def _clear(self, words: list[str], place: Place, *, is_computed: bool, is_certain: bool) -> None:
        """After a clear of all that is certain to run, a script starts afresh."""
        names = [] if words and words[0] in _ALWAYS_ALL else [word for word in words if word not in _ALL]
        if (names or is_computed) and not set(names[:1]) & set(_EXCEPT):
            unused = [name for name in names if not _overlaps(name, self._seen)]
            if is_computed or "global" in names or not all(map(NAME.fullmatch, names)):
                self.flow.clears[place] = sorted({name.partition(".")[0] for name in self._seen})
            elif unused:  # it is often in a loop, where it has to be quick
                self.flow.emptied[place] = unused
            self._held |= dict.fromkeys(unused, "")
        else:
            self.flow.clears[place] = []
            self._spared = names
            self._seen = {name for name in self._seen if name.partition(".")[0] in names or not is_certain}
            self._held = {name: text for name, text in self._held.items() if name.partition(".")[0] in names}
            self._reads = {name: reads for name, reads in self._reads.items() if name in self._seen}
            self._tested &= self._seen
            self._changes = {name: sites for name, sites in self._changes.items() if _overlaps(name, self._seen)}
            self._watches.clear()


def overwritten_arguments(file: str, source: Source, around: Surroundings) -> dict[int, Place]:
    """Where a function, or a script that it runs, always sets or clears an argument before it is used, by position."""
    function = parts(source.root)[0]
    nested = (each for part in parts(function) for each in (part, *parts(part)) if each.type == "function_definition")
    shared = {step.variable for each in nested for step in steps(source, each)}
    positions = {name: number for number, name in enumerate(arguments_of(source, function)) if name not in shared}
    found: dict[int, Place] = {}
    taken = _inlined(file, source, around)
    later = {each.site.step.variable for each in taken if each.site.step.kind is Kind.READ}
    for site, place, runs_a_script, is_in_branch in taken:
        step, code = site.step, site.code
        is_certain = not step.is_conditional and not is_in_branch
        if step.kind is Kind.READ and not runs_a_script:
            is_unknown = step.name in RUNS or (step.name not in _HARMLESS and around.may_be_unknown_script(step))
            if is_unknown or step.name in _READ_UNSEEN or around.intruder(step.name) is not None:
                break  # it may have been read unseen
        words = [word for word in map(code.literal, step.arguments) if word not in _ALL]
        if step.name in _CLEARS and is_certain:
            is_spared = bool(words) and words[0] in _EXCEPT
            names = [name for name in positions if (not words or (name in words) != is_spared) and name in later]
            found |= {positions.pop(name): place for name in names}
        if step.variable not in positions:
            continue
        if step.kind is Kind.SET and step.name == step.variable and is_certain:
            found[positions.pop(step.name)] = place
        elif step.kind is not Kind.READ or not (site.is_shown or site.is_check):
            del positions[step.variable]  # also under a condition, which is mostly whether it was given
    return found


def _inlined(file: str, source: Source, around: Surroundings) -> list[_Taken]:
    """The steps of a script or a main function, with those of each script that it runs in their place."""
    taken: list[_Taken] = []
    spans = {file: slice(0)}
    variables: set[str] = set()  # which hide scripts of the same name

    def follow(name: str, code: Source, scope: Node, caller: _Taken | None) -> None:
        is_in_loop = bool(caller and caller.site.step.is_in_loop)
        is_in_branch = bool(caller and (caller.is_in_branch or caller.site.step.is_conditional))
        for written in steps(code, scope):
            step = _direct(written._replace(is_conditional=True, is_in_loop=True) if is_in_loop else written, code)
            variables.update([step.variable] * (step.kind is not Kind.READ))
            called = None if step.variable in variables else _called(step, code)
            script = around.script(called) if called else None
            place = Place(name, line_of(step.node), step.node.end_byte, step.node.start_byte)
            taken.append(_Taken(Site(step, code, caller.site if caller else None), place, bool(script), is_in_branch))
            if script and (span := spans.get(script[0])):  # it runs again, as in a loop
                taken[span] = [each._replace(site=each.site.repeated()) for each in taken[span]]
            elif script:
                start, spans[script[0]] = len(taken), slice(0)
                follow(*script, script[1].root, taken[-1])
                spans[script[0]] = slice(start, len(taken))

    first = next(iter(parts(source.root)), source.root)
    follow(file, source, first if first.type == "function_definition" else source.root, None)
    return taken


def _direct(step: Step, code: Source) -> Step:
    """feval('clear', 'all') is clear('all')."""
    if step.name in ("feval", "builtin") and step.arguments and (name := code.literal(step.arguments[0])):
        return step._replace(name=name, arguments=step.arguments[1:])
    return step


def _called(step: Step, code: Source) -> str | None:
    if step.kind is not Kind.READ:
        return None
    if step.name in RUNS and step.arguments:
        return script_path(code, step.arguments[0])
    if step.name in ("eval", "evalc") and len(step.arguments) == 1:
        return (code.literal(step.arguments[0]) or "").strip("; ")
    return step.name if is_statement(step.node) and not step.arguments else None


def _evaluated(step: Step, words: list[str]) -> list[str]:
    """The names that the text of an eval reads."""
    code = parse((" " if step.node.type == "command" else "\n").join(words).encode())
    if code.root.has_error:
        return NAME.findall(" ".join(words))
    reads = (each for each in steps(code, code.root) if each.kind is Kind.READ)
    return [name for each in reads for name in (each.name, *_tested(each, code))]


def _words(step: Step, code: Source) -> list[str]:
    return [word for word in map(code.literal, step.arguments) if word]


def _tested(step: Step, code: Source) -> list[str]:
    """The variable that exist('C', 'var') or ismember('C', who) looks for."""
    words = _words(step, code)
    is_listed = any(code.text(each).rstrip("()") in _LISTS for each in step.arguments)
    return words[:1] if is_listed or (step.name in _TESTS and not {"file", "dir"} & set(words[1:])) else []


def _overlaps(name: str, others: set[str]) -> bool:
    """Whether one of them is this name, holds it as a field, or is a field of it."""
    fields = name.split(".")
    holders = (".".join(fields[: end + 1]) for end in range(len(fields)))
    return not others.isdisjoint(holders) or any(other.startswith(f"{name}.") for other in others)


def _is_constant(source: Source, value: Node) -> bool:
    if value.parent and value.parent.has_error:
        return False
    pending = [value]
    while pending:
        node = pending.pop()
        if node.type == "handle_operator":
            continue
        is_variable = node.type == "identifier" and source.text(node) not in _CONSTANT_FUNCTIONS
        if is_variable or node.type in ("lambda", "ERROR"):
            return False
        pending += node.named_children
    return True
