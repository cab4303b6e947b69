"""Survey answers, as they were typed.

AWX writes an answer to a file of extra vars as `!unsafe '010'`. ansible-core 2.19 then ignores the quotes, and reads
the number 8, which may be another task's label. `null` would even mean every task.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml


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
