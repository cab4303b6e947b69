import pytest

from tests.support import DEMO, Project, new_site


@pytest.fixture(scope="session")
def site():
    with new_site() as made:
        made.play("--tags", "provision").succeeded()
        yield made


@pytest.fixture
def copy_of(site, tmp_path):
    """Each test's project has a name, and so a ledger, of its own."""
    return lambda original, name=tmp_path.name: Project(site, original, tmp_path / name)


@pytest.fixture
def demo(copy_of):
    return copy_of(DEMO)
