"""What a first look at a folder of MATLAB code tells. It only guesses, for a person to correct."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ...module_utils.shipping import walk
from ...module_utils.spec.fields import IDENTIFIER

_BLOCK_COMMENT = re.compile(r"^[ \t]*[%#]\{\s*$.*?^[ \t]*[%#]\}\s*$", re.MULTILINE | re.DOTALL)
# A quote that follows a value is a transpose.
_TEXT_OR_COMMENT = re.compile(r"""((?<![\w)\]}.'])'(?:[^'\n]|'')*'|"[^"\n]*")|[%#][^\n]*|\.\.\.[^\n]*\n""")
_SIGNATURE = re.compile(r"\s*function\b(?:(?P<returns>[^=(\n]*)=)?[ \t]*[\w.]+[ \t]*(?:\((?P<arguments>[^)]*)\))?")
_SAVE = re.compile(
    r"""\bsave(?:[ \t]*\((?:\s*['"]-[\w.]+['"]\s*,)*\s*['"](\w[\w.-]*)['"]\s*[,)]|(?: +-[\w.]+)* +(\w[\w.-]*))"""
)


@dataclass(frozen=True)
class Entry:
    """A function or script that could be an app's entry."""

    name: str
    top: Path  # the folder that has to be on the path
    is_script: bool
    arguments: list[str]
    returns: list[str]
    saves: list[str]
    words: frozenset[str]
    code: str  # without its comments

    def calls(self, other: Entry) -> bool:
        return other is not self and other.name.rpartition(".")[2] in self.words


def read_entries(folder: Path) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for path in walk(folder):
        folders = path.relative_to(folder).parts[:-1]
        hidden = any(part == "private" or part.startswith("@") for part in folders)
        if path.suffix == ".m" and not hidden and (entry := _entry(path, folder)):
            entries.setdefault(entry.name, entry)
    return entries


def uncalled(entries: Collection[Entry], tables: Collection[str]) -> list[Entry]:
    """Those that no other file calls, or else all. A loop over one of the tables does not count: Roost replaces it."""
    rest = [
        entry
        for entry in entries
        if entry.arguments or not any(table in entry.code for table in tables) or not any(map(entry.calls, entries))
    ]
    return [entry for entry in rest if not any(other.calls(entry) for other in rest)] or list(entries)


def _entry(path: Path, folder: Path) -> Entry | None:
    names, top = [path.stem], path.parent
    while top != folder and top.name.startswith("+"):
        names.insert(0, top.name[1:])
        top = top.parent
    commented = _BLOCK_COMMENT.sub("", path.read_text("utf-8-sig", errors="replace"))
    code = _TEXT_OR_COMMENT.sub(lambda match: match[1] or " ", commented)
    if not all(re.fullmatch(IDENTIFIER, name) for name in names) or re.match(r"\s*(classdef\b|$)", code):
        return None
    signature = _SIGNATURE.match(code)
    saved = [called or command for called, command in _SAVE.findall(code)]
    return Entry(
        name=".".join(names),
        top=top,
        is_script=not signature,
        arguments=_names(signature and signature["arguments"]),
        returns=_names(signature and signature["returns"]),
        saves=list(dict.fromkeys(name if "." in name else f"{name}.mat" for name in saved)),
        words=frozenset(re.findall(IDENTIFIER, _TEXT_OR_COMMENT.sub(" ", code))),
        code=code,
    )


def _names(listed: str | None) -> list[str]:
    names = re.findall(rf"{IDENTIFIER}|~", re.sub(r"=[^,]*", "", listed or ""))  # without Octave's defaults
    return [name for name in names if name not in ("varargin", "varargout")]
