"""Survey answers, as they were typed, and telling one that was left empty from a mistake.

AWX writes an answer to a file of extra vars as `!unsafe '010'`. ansible-core 2.19 then ignores the quotes, and reads
the number 8, which may be another task's label. `null` would even mean every task.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from ..module_utils.errors import RoostError

_TO_TYPE = {"only": ("campaign", "NAME"), "labels": ("task", "LABEL")}


def awx_variable(name: str, task_vars: Mapping[str, Any]) -> Any:
    """AWX gives every job some variables, under one or both of these prefixes."""
    return task_vars.get(f"awx_{name}") or task_vars.get(f"tower_{name}")


def without_blanks(args: Mapping[str, Any], task_vars: Mapping[str, Any], extra_vars: Sequence[str]) -> dict[str, Any]:
    """For what removes things. A blank choice, as an unset shell variable gives, means all only in a survey."""
    blank = [option for option in _TO_TYPE if option in args and _is_blank(args[option])]
    for option in blank:
        if not awx_variable("job_id", task_vars) and not _is_an_answer(f"roost_{option}", extra_vars):
            thing, example = _TO_TYPE[option]
            raise RoostError(
                f"roost_{option}: expected at least one {thing}, found a blank, as an unset shell variable gives. "
                f"Nothing was changed. Give -e roost_{option}={example} or, for every {thing}, do not set it."
            )
    return {option: value for option, value in args.items() if option not in blank}


def as_typed(variable: str, value: Any, extra_vars: Sequence[str]) -> Any:
    """The text in a file of `-e @FILE` that Ansible has read as this value. Failing that, the value."""
    if all(isinstance(item, str) for item in (value if isinstance(value, list) else [value])):
        return value
    for path in (Path(source[1:]) for source in reversed(extra_vars) if source.startswith("@")):
        if node := _definition(variable, path):
            is_list = isinstance(node, yaml.SequenceNode)
            items = node.value if is_list else [node]
            if not all(isinstance(item, yaml.ScalarNode) and item.tag == "!unsafe" for item in items):
                break
            texts = [item.value for item in items]
            if list(map(_misread, texts)) == (value if is_list else [value]):
                return texts if is_list else texts[0]
    return value


def _is_blank(value: Any) -> bool:
    """An empty list is the default, and so is not."""
    if isinstance(value, list):
        return bool(value) and all(map(_is_blank, value))
    return value is None or (isinstance(value, str) and not value.replace(",", " ").strip())


def _is_an_answer(variable: str, extra_vars: Sequence[str]) -> bool:
    """AWX marks what a user has typed as unsafe, in the file that ansible-runner reads."""
    files = (Path(source[1:]) for source in extra_vars if source.startswith("@") and source.endswith("/env/extravars"))
    return any((node := _definition(variable, path)) and node.tag == "!unsafe" for path in files)


def _definition(variable: str, path: Path) -> yaml.Node | None:
    """A pipe cannot be read twice, and a vault is no mapping."""
    try:
        root = yaml.compose(path.read_bytes(), yaml.SafeLoader) if path.is_file() else None
    except yaml.YAMLError:  # JSON with tabs in it, which has no tags either
        return None
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    return next((node for key, node in reversed(pairs) if key.value == variable), None)


def _misread(text: str) -> Any:
    loader: Any = yaml.SafeLoader("")
    return loader.construct_object(yaml.ScalarNode(loader.resolve(yaml.ScalarNode, text, (True, False)), text))
