import json

import pytest
import yaml
from jsonschema import Draft7Validator

from plugins.module_utils.errors import RoostError
from plugins.module_utils.spec.project import parse_project
from plugins.plugin_utils.variables import INVENTORY_ONLY, check_project_variables
from tests.pages import PAGES, blocks
from tests.support import ROOT

SCHEMA = json.loads((ROOT / "meta/roost.schema.json").read_bytes())
VALIDATOR = Draft7Validator(SCHEMA)
APP = {"source": "src", "entry": "f"}


def with_campaign(**settings):
    return {"roost_apps": {"a": APP}, "roost_campaigns": {"c": {"app": "a", **settings}}}


def parse(settings):
    check_project_variables(settings)
    own = {name.removeprefix("roost_"): value for name, value in settings.items()}
    return parse_project({"name": "p", "runtimes": {"o": {"engine": "octave"}}, "default_runtime": "o", **own})


def examples():
    """The manual's variables, and its parts of a campaign."""
    for page in PAGES:
        for block in blocks(page):
            settings = yaml.safe_load(block.text) if block.language == "yaml" else None
            if isinstance(settings, dict) and settings.keys() <= SCHEMA["definitions"]["campaign"]["properties"].keys():
                yield pytest.param(with_campaign(**settings), id=page.stem)
            elif isinstance(settings, dict) and settings.keys() & SCHEMA["properties"].keys():
                yield pytest.param({name: settings[name] for name in settings.keys() - INVENTORY_ONLY}, id=page.stem)


def test_it_is_a_schema():
    Draft7Validator.check_schema(SCHEMA)


@pytest.mark.parametrize(
    "path",
    [*ROOT.glob("scenarios/*/roost.yml"), *ROOT.glob("tests/**/roost.yml")],
    ids=lambda path: path.parent.name,
)
def test_it_accepts_every_project(path):
    VALIDATOR.validate(yaml.safe_load(path.read_bytes()))


@pytest.mark.parametrize("settings", list(examples()))
def test_the_manuals_examples_pass_both_it_and_the_parsers(settings):
    VALIDATOR.validate(settings)
    parse(settings)


@pytest.mark.parametrize(
    "settings",
    [
        with_campaign(outputs=None, verify={"a.mat": None}, pack="auto", allow_failed="2.5 %", fetch="Yes"),
        with_campaign(sweep={"n": {"from": 0, "to": "1e-3", "step": "1e-4"}}, inputs={"a": {"literal": "{x}"}}),
        with_campaign(resources={"cpus": "2", "memory": "1.5 GiB", "time": "1-05:30", "account": "fysik-ø"}),
        {"my_own": [1], "roost_apps": None},
    ],
)
def test_it_accepts_what_the_parsers_do(settings):
    parse(settings)
    VALIDATOR.validate(settings)


def test_any_value_may_be_a_template():
    VALIDATOR.validate(with_campaign(resources="{{ big }}", sweep={"n": "{{ sizes }}"}, needs=["{{ parent }}"]))


@pytest.mark.parametrize(
    "settings",
    [
        {"roost_campaign": {}},
        {"campaigns": {}},
        {"roost_home": "/x"},
        {"roost_scheduler": "pbs"},
        {"roost_apps": {"a": {**APP, "entry": "f.m()"}}},
        {"roost_apps": {"a": {**APP, "argument_style": "char"}}},
        {"roost_runtimes": {"r": {"engine": "julia"}}},
        {"roost_campaigns": {"c": {"outputs": []}}},
        with_campaign(output=["a.mat"]),
        with_campaign(outputs="a.mat"),
        with_campaign(resources={"memory": 8}),
        with_campaign(resources={"memory": "8"}),
        with_campaign(resources={"time": 330}),
        with_campaign(resources={"cpus": 0}),
        with_campaign(resources={"cpus": "many"}),
        with_campaign(sweep={"n": {"from": 1}}),
        with_campaign(sweep={"n": []}),
        with_campaign(table={"file": "a.csv"}),
        with_campaign(needs=[{"campaign": "c", "on": ["id"]}]),
        with_campaign(fetch="maybe"),
        with_campaign(verify={"a.mat": {"variables": {"x": {"size": [1, 1]}}}}),
        with_campaign(verify={"a.mat": {"check": "a.csv"}}),
    ],
    ids=str,
)
def test_it_rejects_what_the_parsers_do(settings):
    with pytest.raises(RoostError):
        parse(settings)
    assert not VALIDATOR.is_valid(settings)
