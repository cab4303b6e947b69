"""The collection as others get it: built, or cloned from git, and far from any checkout."""

import pytest

from tests.repositories import commit, copy_tree
from tests.support import ROOT, run


@pytest.fixture
def repository(tmp_path):
    return commit(copy_tree(tmp_path / "repository"))


@pytest.fixture
def tarball(repository):
    """What `make dist` builds in a checkout that has been worked in."""
    for litter in (
        "plugins/module_utils/__pycache__/disk.cpython-311.pyc",
        "scenarios/subjects/__pycache__/check.cpython-311.pyc",
        "scenarios/subjects/roost-reports/merge/summary.json",
        "roost-reports/overlap/summary.json",
        ".mypy_cache/CACHEDIR.TAG",
        "dist/older.txt",
        ".roost/python/pyvenv.cfg",
        "window_overlap/ledger/overlap/0.json",
    ):
        (repository / litter).parent.mkdir(parents=True, exist_ok=True)
        (repository / litter).touch()
    (repository / ".venv").symlink_to(ROOT / ".venv")
    run("make", "--old-file", ".venv/requirements.txt", "dist", cwd=repository).succeeded()
    (built,) = repository.glob("dist/roost-matlab-*.tar.gz")
    return built
