"""`make reference`: write the files that are made from the roles' specifications, the modules and the parsers."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import jinja2
import yaml

from tools.schema import schema

ROOT = Path(__file__).resolve().parents[1]
_MARKUP = re.compile(r"\b(?:C|V|O|M|E|RV)\(((?:\\.|[^)\\])*)\)")


def generated() -> dict[Path, str]:
    roles = {
        path.parents[1].name: _role(path.parents[1]) for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml"))
    }
    playbooks = {path.stem: _playbook(path) for path in sorted(ROOT.glob("playbooks/*.yml"))}
    modules = _plugins("module", "modules")
    variables = {
        name: {**option, "description": _prose(option["description"])}
        for name, option in roles["roost"]["options"].items()
    }
    index = _render(
        "reference", roles=roles, playbooks=playbooks, modules=modules, filters=_plugins("filter", "filter")
    )
    return {
        ROOT / "docs/reference.md": index,
        ROOT / "docs/modules.md": _render("modules", modules=modules),
        ROOT / "meta/roost.schema.json": json.dumps(schema(variables), indent=1) + "\n",
        # Galaxy refuses a role that has no README.
        **{ROOT / f"roles/{name}/README.md": _render("role", name=name, role=role) for name, role in roles.items()},
    }


def _role(folder: Path) -> dict[str, Any]:
    entry_points = yaml.safe_load((folder / "meta/argument_specs.yml").read_bytes())["argument_specs"]
    return {"description": "", "options": {}, **entry_points.pop("main"), "other_entry_points": entry_points}


def _playbook(path: Path) -> str:
    return "; ".join(play["name"] for play in yaml.safe_load(path.read_bytes()))


def _plugins(kind: str, folder: str) -> dict[str, Any]:
    """As ansible-doc gives them, with their fragments merged."""
    names = [f"roost.matlab.{path.stem}" for path in sorted(ROOT.glob(f"plugins/{folder}/[!_]*.py"))]
    found: dict[str, Any] = json.loads(
        subprocess.run(
            [Path(sys.executable).with_name("ansible-doc"), "--json", "--type", kind, *names],
            env={**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(ROOT / "collections")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        ).stdout
    )
    return {name.removeprefix("roost.matlab."): found[name] for name in names}


def _prose(description: str | list[str]) -> str:
    """Ansible's markup as Markdown, on one line."""
    text = description if isinstance(description, str) else " ".join(description)
    return " ".join(_MARKUP.sub(lambda match: "`" + re.sub(r"\\(.)", r"\1", match[1]) + "`", text).split())


def _code(value: Any) -> str:
    return "" if value == "" else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _render(page: str, **values: Any) -> str:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(ROOT / "tools/pages"), trim_blocks=True)
    environment.filters |= {"prose": _prose, "code": _code}
    return environment.get_template(f"{page}.md.j2").render(values).strip() + "\n"


if __name__ == "__main__":
    for file, contents in generated().items():
        file.write_text(contents, encoding="utf-8")
