"""A campaign to make plans for, without a disk or a scheduler."""

from types import SimpleNamespace

from plugins.module_utils.planner.status import Dependencies

from plugins.module_utils.model.jobs import Slot
from plugins.module_utils.model.records import Record, State
from plugins.module_utils.model.tasks import RunRequest
from plugins.module_utils.planner.transitions import match_records, plan
from plugins.module_utils.spec.project import parse_project
from plugins.module_utils.spec.tasks import Expansion
from plugins.module_utils.tasks.specs import TaskSpec

KEY = {"app": "1", "arguments": "1"}
QUEUED = Record("main", State.QUEUED, KEY, "small", "b/0", attempts=1, retry="r", memory=1000, time=60, job_id="1.0")
SLOTS = [Slot(name, 4, 16000, 9000, 4, 16000) for name in ("w1", "w2")]


def expand(*given, **named):
    return list(Expansion(*given, **named).tasks())


def wanted_of(campaign, key=None, resources="small", retry="r"):
    specs = {task.label: TaskSpec(task, key or KEY, "") for task in expand(campaign)}
    snapshot = SimpleNamespace(project=SimpleNamespace(pool_grows=False))
    nothing = {"unqualified": {}, "changed_files": {}}
    return SimpleNamespace(
        campaign=campaign, specs=specs, resources=resources, retry=retry, snapshot=snapshot, **nothing
    )


def decide(wanted, records=(), jobs=None):
    by_label = {record.label: record for record in records}
    standings = match_records(wanted, dict.fromkeys(wanted.specs, Dependencies()), by_label)
    return standings, plan(wanted, standings, by_label, jobs or {}, RunRequest(), lambda: SLOTS)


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
