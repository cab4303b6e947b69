import pytest
from hypothesis import settings

from plugins.module_utils.results.checker import Checker
from plugins.module_utils.spec.project import parse_project
from tests.verifying import Bench

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def campaign():
    """Parse a project with one app and the campaign `c`."""

    def parse(app_settings=(), **campaign_settings):
        project = {
            "name": "p",
            "runtimes": {"octave": {"engine": "octave"}},
            "default_runtime": "octave",
            "default_resources": {"disk": "3GB", "memory": "3GB"},
            "apps": {"a": {"source": "src", "entry": "f", **dict(app_settings)}},
            "campaigns": {"c": {"app": "a", **campaign_settings}},
        }
        return parse_project(project).campaigns["c"]

    return parse


@pytest.fixture
def bench(tmp_path):
    with Checker() as checker:
        yield Bench(tmp_path, checker)
