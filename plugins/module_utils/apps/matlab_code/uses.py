"""Whether a variable has been used by the time a statement runs. Showing its value is no use, nor is a skipped read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from .steps import LOOPS, Step, name_of
from .syntax import BLOCKS, Node, Source, parts

_SHOWS = ("disp", "display", "fdisp", "fprintf", "printf", "puts", "fputs", "warning", "error", "assert", "title")
_FORMATS = frozenset(
    "sprintf num2str int2str mat2str strcat strjoin string char jsonencode class size numel length isempty".split()
)
_ENDS = ("error", "rethrow", "exit", "quit")
_CHOICES = ("if_statement", "switch_statement")
_CLAUSES = ("elseif_clause", "else_clause", "case_clause", "otherwise_clause")
_OTHER_BLOCKS = ("try_statement", "catch_clause", "spmd_statement", "function_definition")
_HOLDERS = {*BLOCKS, *_CHOICES, *_CLAUSES, *LOOPS, *_OTHER_BLOCKS}


class _Condition(NamedTuple):
    choice: Node  # an if, switch or try
    branch: Node  # one of its children, or itself for a read that counts only within it
    code: Source
    is_in_loop: bool

    def is_met_within(self, above: set[Node]) -> bool:
        """In a loop, an earlier round may have taken the other branch."""
        return self.branch in above or (self.is_in_loop and self.choice in above)


@dataclass(frozen=True, eq=False)
class Site:
    """Where a step stands, in the entry or in a script that it runs."""

    step: Step
    code: Source
    caller: Site | None = None
    is_repeated: bool = False  # other statements run its script too
    is_indirect: bool = False  # the read is in what the step calls

    def repeated(self) -> Site:
        return replace(self, step=self.step._replace(is_in_loop=True), is_repeated=True)

    @cached_property
    def above(self) -> list[Node]:
        """The nodes that hold it, from the top of the entry down to its statement."""
        return [*(self.caller.above if self.caller else ()), *self._in_file]

    @cached_property
    def conditions(self) -> list[_Condition]:
        """On which a read counts, the outermost first."""
        caller = None if self.is_repeated else self.caller
        found = list(caller.conditions) if caller else []
        is_in_loop = self.is_repeated or bool(caller and caller.step.is_in_loop)
        nodes = self._in_file
        for node, child, inner in zip(nodes, nodes[1:], [*nodes[2:], nodes[-1]]):
            is_in_loop = is_in_loop or node.type in LOOPS
            if node.type in _CHOICES and child == node.child_by_field_name("condition"):
                branch = node if not self.is_indirect and _only_checks(self.code, node, self.step.variable) else None
            elif child.type in _CLAUSES and inner.type != "block":  # the test of an elseif, or of a case
                branch = node
            else:
                branch = child if node.type in _CHOICES or child.type == "catch_clause" else None
            found += [_Condition(node, branch, self.code, is_in_loop)] if branch else []
        return found

    @cached_property
    def is_shown(self) -> bool:
        block, statement = [self.code.root, *self._in_file][-2:]
        if self.is_indirect or block.type not in BLOCKS:
            return False
        if statement == self.step.node:
            return self.code.text(statement) == self.step.name
        calls = (node for node in _down(statement, self.step.node) if node.type == "function_call")
        inner = (name_of(self.code, node) for node in calls if node != self.step.node)
        return name_of(self.code, statement) in _SHOWS and _FORMATS.issuperset(inner)

    @property
    def is_check(self) -> bool:
        """It is in the test of an `if` that only checks it."""
        tests = (each for each in self.conditions[-1:] if each.branch == each.choice)
        return any(_only_checks(each.code, each.choice, self.step.variable) for each in tests)

    @cached_property
    def _in_file(self) -> list[Node]:
        """Down to its statement or test, and no further, since generated code has sums of thousands of terms."""
        nodes = [self.code.root]
        for node in _down(self.code.root, self.step.node):
            nodes.append(node)
            if node.type not in _HOLDERS:
                break
        return nodes


def may_precede(read: Site, site: Site) -> bool:
    """It cannot in another branch of the same `if` or `switch`."""
    above = set(site.above)
    return all(each.is_met_within(above) for each in read.conditions if each.choice in above)


def is_used(reads: Iterable[Site], site: Site) -> bool:
    """Whether one of these reads is a use on each way to the site. A loop is taken to run."""
    above, unmet = set(site.above), []
    for read in (read for read in reads if not read.is_shown):
        unmet.append([each for each in read.conditions if not each.is_met_within(above)])
        if not unmet[-1]:
            return True
    return _one_is_met(unmet)


def _one_is_met(lists: list[list[_Condition]]) -> bool:
    """Whether, whichever branches are taken, all the conditions of one of these lists hold."""
    if not all(lists):
        return True
    within: dict[Node | None, list[list[_Condition]]] = defaultdict(list)
    for first, *others in lists:
        within[first.branch].append(others)
    choices = {first.choice: first.code for first, *_others in lists}
    return any(all(_one_is_met(within[way]) for way in _ways(code, choice)) for choice, code in choices.items())


def _ways(code: Source, choice: Node) -> list[Node | None]:
    """The branches after which the code goes on. None is the way past all of them."""
    branches = [child for child in parts(choice) if child.type in ("block", *_CLAUSES)]
    has_default = any(branch.type in ("else_clause", "otherwise_clause") for branch in branches)
    begins_empty = choice.type == "if_statement" and all(branch.type != "block" for branch in branches)
    lasts = ((branch, _statements(branch)[-1:]) for branch in branches)
    going_on = [branch for branch, last in lasts if not any(_is_an_end(code, each) for each in last)]
    return [*going_on, *[None] * (begins_empty or not has_default)]


def _only_checks(code: Source, choice: Node, variable: str) -> bool:
    """As `if C < 0, C = 0; end` does: its branches set this variable or show something, and do nothing else."""
    return all(
        name_of(code, parts(statement)[0]).partition(".")[0] == variable
        if statement.type == "assignment"
        else name_of(code, statement) in _SHOWS
        for branch in parts(choice)
        for statement in _statements(branch)
    )


def _is_an_end(code: Source, statement: Node) -> bool:
    return statement.type == "return_statement" or name_of(code, statement) in _ENDS


def _statements(branch: Node) -> list[Node]:
    return [each for block in (branch, *parts(branch)) if block.type == "block" for each in parts(block)]


def _down(node: Node, last: Node) -> Iterator[Node]:
    while node != last and (child := node.child_with_descendant(last)):
        yield (node := child)
