"""Finding the helpers that lie beside a command's script."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

_SCRIPTS = (".m", ".py", ".sh", ".bash", ".csh", ".tcsh", ".r", ".jl", ".pl", ".pm", ".rb", ".lua", ".tcl", ".awk")
_COMPILED = re.compile(r"\.(p|mlx|mlapp|mex\w*|oct|jar|so(\.[\d.]+)?)$")
_SYSTEM = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin")
_LONGEST_SCRIPT = 1 << 22  # bytes that are searched for names


def has_script_suffix(path: str) -> bool:
    return path.lower().endswith(_SCRIPTS)


def is_code(path: str) -> bool:
    return has_script_suffix(path) or bool(_COMPILED.search(path))


def is_script(path: str) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as stream:
        return has_script_suffix(path) or stream.read(2) == b"#!"


def helpers_of(script: str) -> list[str]:
    """All code beside an installed script, and whatever that names there. A link leads to its real folder too.

    A home or a project holds much else, so there only what the script names counts. The system's programs do not.
    """
    found = set()
    for path in dict.fromkeys([script, os.path.realpath(script)]):
        folder = os.path.dirname(path)
        if folder not in _SYSTEM and os.access(folder, os.R_OK):
            is_mixed = folder == os.path.expanduser("~") or os.path.exists(f"{folder}/roost.yml")
            code = [] if is_mixed else [each for each in _beside(path) if is_code(each) or is_script(each)]
            found |= named_by(path, code)
    return sorted(found)


def named_by(script: str, also: Iterable[str] = ()) -> set[str]:
    """The files and folders beside a script whose names stand in it, or in one of those, or in `also`.

    Code is often named without its suffix, as in `import helper`.
    """
    others = _beside(script)
    found = set(also)
    unread = [script, *found]
    while unread:
        if is_script(path := unread.pop()):
            with open(path, encoding="utf-8", errors="replace") as stream:
                text = stream.read(_LONGEST_SCRIPT)
            words = set(re.findall(r"\w+", text))
            new = {other for other in others - found if _is_named(other, text, words)}
            found |= new
            unread += [*new, *(str(inner) for each in new for inner in Path(each).glob("*") if is_code(inner.name))]
    return found


def _is_named(path: str, text: str, words: set[str]) -> bool:
    name = os.path.basename(path)
    if is_code(name) and name.partition(".")[0] in words:
        return True
    return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", text))


def _beside(script: str) -> set[str]:
    folder = os.path.dirname(script)
    return {f"{folder}/{name}" for name in os.listdir(folder) if name not in ("roost.yml", "roost-reports")} - {script}
