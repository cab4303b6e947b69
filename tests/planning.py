"""A campaign to make plans for, without a disk or a scheduler."""

from plugins.module_utils.model.jobs import Slot
from plugins.module_utils.model.records import Record, State
from plugins.module_utils.model.tasks import Dependencies, DesiredTask
from plugins.module_utils.planner.facts import Facts
from plugins.module_utils.planner.transitions import plan
from plugins.module_utils.spec.project import parse_project
from plugins.module_utils.spec.tasks import Expansion

KEY = {"app": "1", "arguments": "1"}
QUEUED = Record("main", State.QUEUED, KEY, "small", "b/0", attempts=1, retry="r", memory=1000, time=60, job_id="1.0")
SLOTS = [Slot(name, 4, 16000, 9000, 4, 16000) for name in ("w1", "w2")]


def expand(*given, **named):
    return list(Expansion(*given, **named).tasks())


def facts_of(campaign=None, resources="small", retry="r", **others):
    return Facts(
        campaign or parse_campaign(), resources, retry, 2000.0, **{"slots": SLOTS, "license_wait": 3600, **others}
    )


def status_of(record, facts, key=None, job=None):
    return plan(DesiredTask("main", {}, 0, key or KEY, ""), record, Dependencies(), job, facts)


def parse_campaign(app_settings=(), **campaign_settings):
    """Parse a project with one app and the campaign `c`."""
    project = {
        "name": "p",
        "runtimes": {"octave": {"engine": "octave"}},
        "default_runtime": "octave",
        "default_resources": {"disk": "3GB", "memory": "3GB"},
        "apps": {"a": {"source": "src", "entry": "f", **dict(app_settings)}},
        "campaigns": {"c": {"app": "a", **campaign_settings}},
    }
    return parse_project(project).campaigns["c"]
