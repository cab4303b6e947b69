import pytest

from tests.doubles import served
from tests.matlab.bench import Bench
from tests.support import open_folder


@pytest.fixture
def mirror(tmp_path):
    with served(tmp_path / "mirror") as serving:
        yield serving


@pytest.fixture
def prefix():
    with open_folder() as folder:
        yield folder / "shared software/MATLAB_Runtime"


@pytest.fixture
def bench():
    with open_folder() as folder:
        yield Bench(folder)
