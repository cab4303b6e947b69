"""Checking roost.yml as text, for the mistakes that are lost, or lose their line, once it is read as variables."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path

import yaml

from ..module_utils.errors import RoostError, suggestion
from .variables import check_project_variables

_NUMBER = r"[+-]?[0-9.]+(e[+-]?[0-9]+)?"
# Octal to YAML, such as 010; or a range, a vector or a time as MATLAB's users write them, which become text or base 60.
_MISREAD = re.compile(rf"[+-]?0[0-7]+|{_NUMBER}([:; ]+{_NUMBER})+")
# These look like YAML's own spaces and quotes, but are letters to it.
_LOOKALIKE = re.compile(r"[^\S \t\r\n]|(?<![^\s\[,])[\u2018\u201c\u201e]")
_UNQUOTED_BRACE = re.compile(r"(: |- |[\[,]) *\{(\{|\w+\})")
_QUOTE_IT = 'A value that begins with a brace needs quotes, as in "{n}".'


def check_project_file(path: Path) -> None:
    if not path.is_file():
        beside = [other.name for other in path.parent.glob("[!.]*")]
        raise RoostError(f"roost_project: found no roost.yml in {path.parent}. {suggestion(path.name, beside)}")
    try:
        with path.open(encoding="utf-8") as stream:
            document = yaml.compose(stream, yaml.SafeLoader)
    except UnicodeDecodeError as error:
        raise RoostError(f"{path}: expected UTF-8, found another encoding. Save it as UTF-8.") from error
    except yaml.YAMLError as error:
        raise RoostError(f"Not valid YAML: {error}{_likely_cause(path, error)}") from error
    if not isinstance(document, yaml.MappingNode):
        raise RoostError(f"{path}: expected a mapping that sets roost_apps and roost_campaigns.")
    _check_node(document, seen=set())
    check_project_variables(key.value for key, value in document.value)


def _check_node(node: yaml.Node, seen: set[int]) -> None:
    if id(node) in seen:  # reached again through an alias
        return
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        keys = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise RoostError(f"{_line(key)}: YAML reads these brackets as a key. {_QUOTE_IT}")
            _check_lookalikes(key)
            if key.value in keys:
                raise RoostError(f"{_line(key)}: the key {key.value!r} is given twice. Keep one of them.")
            keys.add(key.value)
            _check_node(value, seen)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_node(item, seen)
    elif isinstance(node, yaml.ScalarNode):
        _check_lookalikes(node)
        if node.style is None and _MISREAD.fullmatch(node.value):
            raise RoostError(
                f"{_line(node)}: YAML reads {node.value} as {yaml.safe_load(node.value)!r}. Quote it if it is text. "
                "Otherwise write a number without leading zeros, a list such as [1, 2, 3], or a time such as 90m."
            )


def _check_lookalikes(node: yaml.ScalarNode) -> None:
    if node.style is None and (found := _lookalike(node.value)):
        raise RoostError(f"{_line(node)}: {found}")


def _lookalike(text: str) -> str | None:
    match = _LOOKALIKE.search(text)
    return match and (
        f"found a {unicodedata.name(match[0], 'control character').lower()}, as in text pasted from a page. "
        "Type a plain space or quote in its place or, if it is meant, put the value in plain quotes."
    )


def _likely_cause(path: Path, error: yaml.YAMLError) -> str:
    """The parser often stops on the line after a mistake, and speaks of tokens."""
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return ""
    lines = list(enumerate(path.read_text("utf-8", errors="replace").splitlines(), start=1))
    for number, line in reversed(lines[: error.problem_mark.line + 1][-2:]):
        code = line.partition("#")[0]
        if cause := _lookalike(code) or (_UNQUOTED_BRACE.search(code) and _QUOTE_IT):
            return f"\nLine {number}: {cause}"
    return ""


def _line(node: yaml.Node) -> str:
    return f"{node.start_mark.name}, line {node.start_mark.line + 1}"
