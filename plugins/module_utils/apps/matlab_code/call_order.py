"""What a call first does with each global variable, through all the functions that it calls in turn."""

from collections.abc import Iterator
from functools import cache

from .search_path import CodeFile, SearchPath
from .steps import Kind, Step, steps
from .syntax import Node, Source, parse, parts


def globals_set_first(name: str, caller: CodeFile, path: SearchPath) -> set[str]:
    """The functions are followed in the order of their text, each at its first call."""
    first: dict[str, Kind] = {}
    seen: set[tuple[CodeFile, str]] = set()

    @cache
    def functions_in(file: CodeFile) -> tuple[Source, dict[str, Node]]:
        source = parse((file.path.endswith(".m") and file.root.read(file.path)) or b"")
        functions = (each for each in parts(source.root) if each.type == "function_definition")
        return source, {source.text(named): each for each in functions if (named := each.child_by_field_name("name"))}

    def called(name: str, within: CodeFile) -> Iterator[tuple[Step, CodeFile, set[str]]]:
        """Its steps, each with its file and the globals that it has declared."""
        is_local = name in functions_in(within)[1]
        if not (file := within if is_local else path.answer(name, within)) or (file, name) in seen:
            return
        seen.add((file, name))
        source, functions = functions_in(file)
        declared: set[str] = set()
        for step in steps(source, functions[name] if is_local else next(iter(functions.values()), source.root)):
            if step.node.type == "global_operator":
                declared.add(step.name)
            else:
                yield step, file, declared

    pending = [called(name, caller)]
    while pending:  # not by recursion, since a toolbox's calls go deep
        if not (taken := next(pending[-1], None)):
            pending.pop()
            continue
        step, file, declared = taken
        if step.variable in declared:
            first.setdefault(step.variable, step.kind)
        elif step.kind is Kind.READ:
            pending.append(called(step.name, file))
    return {variable for variable, kind in first.items() if kind is not Kind.READ}
