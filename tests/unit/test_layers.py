"""Imports run as docs/architecture.md says."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from tests.support import ROOT

LIBRARY = ROOT / "plugins/module_utils"
FILES = {".".join(("roost", *path.relative_to(LIBRARY).with_suffix("").parts)): path for path in LIBRARY.rglob("*.py")}


def imports_of(name):
    found = set()
    for node in ast.walk(ast.parse(FILES[name].read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            found |= {source, *(f"{source}.{alias.name}" for alias in node.names)}
    return found & FILES.keys()


IMPORTS = {name: imports_of(name) for name in FILES}


def test_no_files_import_each_other():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(FILES)


def test_packages_import_only_those_below_them():
    table = (ROOT / "docs/architecture.md").read_text().partition("| Package |")[2].partition("\n\n")[0]
    rows = [re.findall(r"`(\w+)/`", row.split("|")[1]) for row in table.splitlines()[2:]]
    depth = {package: number for number, packages in enumerate(rows) for package in packages}
    assert depth.keys() == {name.split(".")[1] for name in FILES if name.count(".") > 1}

    between = {(name.split(".")[1], other.split(".")[1]) for name, others in IMPORTS.items() for other in others}
    packages = {(one, other) for one, other in between if one != other and {one, other} <= depth.keys()}
    assert ("tasks", "spec") in packages
    assert [(one, other) for one, other in packages if depth[one] >= depth[other]] == []


def test_the_planner_has_no_clock_disk_or_scheduler():
    for name in (name for name in FILES if name.startswith("roost.planner.")):
        assert {other.split(".")[1] for other in IMPORTS[name]} <= {"planner", "model", "spec", "errors"}, name
        text = FILES[name].read_text()
        assert not re.search(r"^(import|from) (time|datetime|os|pathlib|random)\b", text, re.MULTILINE), name


def test_only_schedulers_knows_a_scheduler():
    """site/ and its operation install pools, and spec/ reads settings. A setting or a folder may have the bare name."""
    exempt = ("roost.schedulers.", "roost.site.", "roost.spec.", "roost.operations.provision")
    own_words = re.compile(r"condor|slurm|dagman|\b(sbatch|squeue|scancel|scontrol|sinfo|sacct)|\.(dag|sub)\b", re.I)
    for name in (name for name in FILES if not name.startswith(exempt)):
        assert not [other for other in IMPORTS[name] if own_words.search(other)], name
        nodes = list(ast.walk(ast.parse(FILES[name].read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = {str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings}
        assert set(filter(own_words.search, texts)) <= {"htcondor", "slurm"}, name


def test_only_one_file_knows_ansible_module():
    assert [name for name, path in FILES.items() if "AnsibleModule" in path.read_text()] == ["roost.ansible_io"]
    assert not [name for name, others in IMPORTS.items() if "roost.ansible_io" in others]


def test_a_module_of_the_installed_library_brings_almost_none_of_it():
    assert IMPORTS["roost.ansible_io"] | IMPORTS["roost.installed"] == {"roost.installed", "roost.errors"}
    assert not IMPORTS["roost.errors"]
