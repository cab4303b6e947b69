"""Telling whether an app's code is *plain*: that it can leave nothing behind in the interpreter.

Only plain code shares one interpreter among the tasks of a pack. Every doubt counts against it, so the code is not
parsed: each word counts, in strings too. Which words are functions only the runtime knows, so the dispatcher decides.
"""

from __future__ import annotations

import hashlib
import re
from functools import lru_cache
from pathlib import PurePosixPath

from ..spec.apps import App
from ..store.manifest import File
from .analysis import REPLACED
from .stateless_functions import STATELESS

_MOST_NAMES = 2000  # the dispatcher looks up each
_COMMENT_LINE = re.compile(rb"^[ \t]*%[^\r\n]*", re.MULTILINE)
_NAME = re.compile(rb"(?<!\w)[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*")
# Keywords that keep state, calls of other languages, a shell escape, and text that is not in an 8-bit encoding.
_NEVER_PLAIN = re.compile(
    rb"\b(?:global|persistent|classdef|parfor|spmd|import|eval|evalc|evalin|feval|assignin|str2func)\b"
    rb"|\b(?:cellfun|arrayfun|structfun|bsxfun)\b(?!\s*\(\s*(?:@|'\w+'\s*,))"  # Octave's take any computed name
    rb"|(?<![\w.])(?:javax?|com|org|sun|py|clib|NET)\.[A-Za-z_]|(?<!\w)!(?!=)|\0"
)
# Roost has its own of these in the app. Octave's `input` is left as it is, and the dispatcher looks it up.
_REPLACED = re.compile(rb"\b(?:%s)\b" % "|".join(name for name in REPLACED if name != "input").encode())
# Code that cannot be read here, or that the runtime runs unasked.
_OTHER_CODE = re.compile(r".*\.(?:p|mlx|mlapp|oct|mex\w*|jar|class|slx|mdl)|PKG_ADD|PKG_DEL|(?:finish|startup)\.m")
_PATH_VARIABLES = ("MATLABPATH", "OCTAVE_PATH")


def other_names(app: App, files: dict[str, File]) -> tuple[str, ...] | None:
    """The app is plain if none of these is a function from outside it. With None it is not, whatever they are."""
    if app.workdir or app.build:  # a task may change the code, and the build may add some
        return None
    if app.toolboxes or any(name in app.env for name in _PATH_VARIABLES):  # they may replace any function
        return None
    return _other_names(app.entry, app.init, tuple(files.items()))


@lru_cache(maxsize=16)
def _other_names(entry: str, init: str, files: tuple[tuple[str, File], ...]) -> tuple[str, ...] | None:
    if any(_OTHER_CODE.fullmatch(PurePosixPath(name).name) for name, _file in files):
        return None
    names = _names(f"{entry} {init}".encode())
    for file in (file for name, file in files if name.endswith(".m")):
        code = _code(file)
        if code is None or _NEVER_PLAIN.search(code) or _REPLACED.search(code):
            return None
        names |= _names(code)
        if len(names) > _MOST_NAMES:
            return None
    return tuple(sorted(names))


def _code(file: File) -> bytes | None:
    """A file with an absolute path may have changed since the app was built."""
    try:
        text = file.path.read_bytes()
    except OSError:
        return None
    return _COMMENT_LINE.sub(b"", text) if hashlib.sha256(text).hexdigest() == file.sha256 else None


def _names(code: bytes) -> set[str]:
    """Any beginning of a dotted name may be a package's function."""
    dotted = (name.decode().split(".") for name in set(_NAME.findall(code)))
    prefixes = ([".".join(parts[: end + 1]) for end in range(len(parts))] for parts in dotted)
    return {name for each in prefixes if STATELESS.isdisjoint(each) for name in each}
