"""Following the names in MATLAB code. As for the real mcc, a name in a string is not a dependency."""

import re
from dataclasses import dataclass, field
from pathlib import Path

UNDEPLOYABLE = ("edit", "help", "doc", "savepath", "profile", "mex", "dbstop")
_BLOCK_COMMENT = r"^[ \t]*%\{[ \t]*$(?s:.*?)^[ \t]*%\}[ \t]*$"
_TEXT = r"""(?<![\w)\]}.'"])'(?:[^'\n]|'')*'|"(?:[^"\n]|"")*\""""
_NOT_CODE = re.compile(rf"{_BLOCK_COMMENT}|%.*|\.\.\..*|{_TEXT}", re.MULTILINE)
_NAME = re.compile(r"(?<![\w.])[A-Za-z]\w*(?:\.[A-Za-z]\w*)*")
_DATA = re.compile(r"""\b(?:load|fopen|fileread|readtable|readmatrix|imread)\(\s*['"]([^'"]+)['"]""")
_OCTAVE_ONLY = re.compile(r"#|!=|[-+*/]=|\b(?:end(?:if|for|while|function|switch|_try_catch)|unwind_protect)\b")
_SIGNATURE = re.compile(r"\s*function\b(?:[^=(\n]*=)?\s*[\w.]+[ \t]*(?:\(([^)]*)\))?")


def source(path):
    return path.read_text(encoding="utf-8", errors="replace")


def code(path):
    """Without its comments and strings."""
    return _NOT_CODE.sub(" ", source(path))


def octave_only(path):
    return _OCTAVE_ONLY.search(code(path))


def parameters(path):
    signature = _SIGNATURE.match(code(path))
    return re.findall(r"[\w~]+", signature[1] or "") if signature else []


def _pragma(word, path):
    return [name for line in re.findall(rf"%#{word}\b(.*)", source(path)) for name in re.findall(r"[\w.]+", line)]


def resolve(name, folders):
    """The files of the first function or class that a name, or the start of a dotted one, stands for."""
    parts = name.split(".")
    for folder in folders:
        for depth, last in enumerate(parts):
            package = Path(folder, *(f"+{part}" for part in parts[:depth]))
            if (package / f"@{last}").is_dir():
                return sorted((package / f"@{last}").rglob("*.m"))
            if (package / f"{last}.m").is_file():
                return [package / f"{last}.m"]
    return []


@dataclass
class Analysis:
    folders: list
    with_data: bool
    files: list = field(default_factory=list)
    undeployable: list = field(default_factory=list)  # of (file, name)

    def add(self, path):
        if path in self.files:
            return
        self.files.append(path)
        if path.suffix == ".m":
            for needed in self._needs(path):
                self.add(needed)

    def _needs(self, path):
        text = code(path)
        private = path.parent if path.parent.name == "private" else path.parent / "private"
        local = re.findall(r"^\s*function\b(?:[^=(\n]*=)?\s*(\w+)", text, re.MULTILINE)
        variables = [*re.findall(r"^\s*(\w+)\s*=(?!=)", text, re.MULTILINE), *parameters(path)]
        names = set(_NAME.findall(text)) - {*local, *variables}
        for name in sorted({*names, *_pragma("function", path)} - set(_pragma("exclude", path))):
            found = resolve(name, [private, *self.folders])
            if not found and name in UNDEPLOYABLE:
                self.undeployable.append((path, name))
            yield from found
        for name in _DATA.findall(source(path)) if self.with_data else []:
            yield from [Path(folder, name) for folder in self.folders if Path(folder, name).is_file()][:1]
