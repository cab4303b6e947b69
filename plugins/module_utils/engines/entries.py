"""What an app's entry does with a task's parameters, and the calls that are put into a script to keep them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..matlab_code.outline import FUNCTION, SCRIPT, is_script, without_comments
from ..matlab_code.parameters import Flow, Place, flow_of, overwritten_arguments
from ..matlab_code.search_path import CodeFile, SearchPath
from ..matlab_code.syntax import Source, parse
from ..shipping import File
from ..spec.apps import App
from ..spec.fields import IDENTIFIER


@dataclass(frozen=True)
class Entry:
    """Each place is a file and a line."""

    words: list[str] | None = None  # of the app's scripts, if the entry is one
    constants: dict[str, tuple[str, int]] = field(default_factory=dict)  # that a parameter replaces
    overwrites: dict[str, tuple[str, int]] = field(default_factory=dict)  # a function's by the argument's position
    found: dict[str, str] = field(default_factory=dict)  # as in Flow
    insertions: dict[str, list[tuple[int, str]]] = field(default_factory=dict)  # by file; they add no lines


def read_entry(app: App, entry: CodeFile, path: SearchPath, files: Mapping[str, File]) -> Entry:
    titles: dict[str, str] = {}

    def script(file: CodeFile | None) -> tuple[str, Source] | None:
        if file is None or not (found := path.outline(file)) or found.kind != SCRIPT:
            return None
        titles[file.place] = str(file)
        return file.place, parse(file.root.read(file.path) or b"")

    def told(place: Place) -> tuple[str, int]:
        return titles[place.file], place.line

    if not (main := script(entry)):
        is_function = (found := path.outline(entry)) and found.kind == FUNCTION
        lines = overwritten_arguments(parse(entry.root.read(entry.path) or b"")) if is_function else {}
        return Entry(overwrites={str(position): (str(entry), line) for position, line in lines.items()})

    flow = flow_of(*main, lambda name: script(path.answer(name)), has_other_scripts=bool(app.toolboxes))
    overwrites = dict(flow.overwrites)
    # A script that a function runs sets variables of that function, which no parameter reaches.
    for other in filter(None, map(script, sorted(path.reachable([app.entry], [entry]), key=str))):
        own = Flow() if other[0] in flow.files else flow_of(*other, lambda name: None)
        for place, name in own.constants.items():
            if name.partition(".")[0] not in {each.partition(".")[0] for each in flow.read}:
                overwrites.setdefault(name, place)

    insertions: dict[str, list[tuple[int, str]]] = {}
    for place, words in sorted(_restorations(flow)):
        call = f"; roost_restore({', '.join(map(repr, words))})"
        insertions.setdefault(place.file, []).append((place.end, call))
    return Entry(
        _script_words(files),
        {name: told(place) for place, name in flow.constants.items()},
        {name: told(place) for name, place in overwrites.items()},
        flow.found,
        insertions,
    )


def _restorations(flow: Flow) -> Iterator[tuple[Place, list[str]]]:
    """The arguments of worker/roost_restore.m after each statement."""
    yield from ((place, ["set", name]) for place, name in flow.constants.items())
    yield from ((place, ["set", *names]) for place, names in flow.globals.items())
    yield from ((place, ["cleared", *names]) for place, names in flow.clears.items())
    yield from ((place, ["unchanged", *names]) for place, names in flow.unseen.items() if names)


def _script_words(files: Mapping[str, File]) -> list[str]:
    """They decide which columns of a table are in a task's key, so a comment that follows code has to count."""
    texts = (file.path.read_bytes() for name, file in files.items() if name.endswith(".m") and file.path.exists())
    scripts = (without_comments(parse(text), whole_lines_only=True) for text in texts if is_script(text))
    return sorted({word.decode() for code in scripts for word in re.findall(IDENTIFIER.encode(), code)})
