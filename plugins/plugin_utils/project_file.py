"""Checking roost.yml as text, for the mistakes that are lost, or lose their line, once it is read as variables."""

from __future__ import annotations

import re
from pathlib import Path

import yaml

from ..module_utils.errors import RoostError, suggestion
from .variables import check_project_variables

_OCTAL_OR_BASE_60 = re.compile(r"[+-]?0[0-9_]+|.*:.*")
_NUMBERS = ("tag:yaml.org,2002:int", "tag:yaml.org,2002:float")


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
        raise RoostError(f"Not valid YAML: {error}") from error
    if not isinstance(document, yaml.MappingNode):
        raise RoostError(f"{path}: expected a mapping that sets roost_apps and roost_campaigns.")
    _check_node(document, seen=set())
    check_project_variables(str(key.value) for key, value in document.value)


def _check_node(node: yaml.Node, seen: set[int]) -> None:
    if id(node) in seen:  # reached again through an alias
        return
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        keys = set()
        for key, value in node.value:
            if str(key.value) in keys:
                raise RoostError(f"{_line(key)}: the key {key.value!r} is given twice. Keep one of them.")
            keys.add(str(key.value))
            _check_node(value, seen)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_node(item, seen)
    elif node.tag in _NUMBERS and _OCTAL_OR_BASE_60.fullmatch(node.value):
        raise RoostError(
            f"{_line(node)}: YAML reads {node.value} as the number {yaml.safe_load(node.value)}. "
            "Quote it if it is text. Otherwise write a plain number, or a time with a unit, such as 90m."
        )


def _line(node: yaml.Node) -> str:
    return f"{node.start_mark.name}, line {node.start_mark.line + 1}"
