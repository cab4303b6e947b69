"""These tests make accounts and start sshd, so they need root. They also need Debian's Octave on PATH."""

import secrets
import shutil
from contextlib import contextmanager

import pytest

from plugins.module_utils.site.pythons import make_conda_environment
from tests.support import IS_ROOT, open_folder, run


@pytest.fixture(autouse=True, scope="session")
def _fit_machine():
    assert IS_ROOT, "run these tests as root, on a machine that may be changed"
    assert shutil.which("octave", path="/usr/bin"), "install Debian's octave"


@contextmanager
def _unused_account_name():
    name = f"roost-test-{secrets.token_hex(3)}"
    try:
        yield name
    finally:
        run("userdel", "--remove", name)


@pytest.fixture
def account_name():
    """The name of an account that does not exist, and is removed afterwards."""
    with _unused_account_name() as name:
        yield name


@pytest.fixture
def new_user():
    with _unused_account_name() as name:
        run("useradd", "--create-home", "--shell", "/bin/sh", "--password", "*", name).succeeded()
        yield name


@pytest.fixture(scope="session")
def bare_python_3_9():
    """As old as RHEL 9's, and without pip or ensurepip, like a new Debian's."""
    with open_folder() as folder:
        make_conda_environment(folder / "python", ["python=3.9"], "conda-forge")
        shutil.rmtree(folder / "python/lib/python3.9/ensurepip")
        yield folder / "python/bin/python3.9"
