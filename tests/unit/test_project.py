import datetime
import re

import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.spec.project import Resources, check_entry
from plugins.module_utils.spec.tasks import expand


def test_rows_are_crossed_with_the_sweep_in_the_order_written(campaign):
    tasks = expand(campaign(tasks=[{"s": "b"}, {"s": "a", "w": 9}], sweep={"n": [2, 1]}, params={"w": 5}, args=["{w}"]))
    assert [task.label for task in tasks] == ["s=b,n=2", "s=b,n=1", "s=a,w=9,n=2", "s=a,w=9,n=1"]
    assert [task.arguments for task in tasks] == [[5.0], [5.0], [9.0], [9.0]]


def test_a_lone_task_is_main(campaign):
    assert [task.label for task in expand(campaign(params={"n": 1}))] == ["main"]


def test_a_default_label_is_made_safe(campaign):
    labels = [task.label for task in expand(campaign(sweep={"p": ["../x", "é" * 300, "é" * 301]}))]
    assert labels[0] == "p=..%2Fx"
    assert len(set(labels)) == 3
    assert all(len(label.encode()) <= 255 for label in labels)


def test_text_arguments(campaign):
    args = ["{n}", "n{n}", 0.5, True, "{1,2} {{ x }}", {"literal": "{n}"}]
    (task,) = expand(campaign({"argument_style": "text"}, params={"n": 64}, args=args))
    assert task.arguments == ["64", "n64", "0.5", "true", "{1,2} {{ x }}", "{n}"]


def test_resources_lie_over_the_defaults(campaign):
    assert campaign(resources={"memory": "8GB"}).resources == Resources(cpus=1, memory=8192, disk=3072)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"resources": {"memroy": "1GB"}}, "c.resources: unknown key 'memroy'. Did you mean 'memory'?"),
        ({"verify": {"r.mat": {"variables": {"x": {"Shape": [1, 1]}}}}}, "Did you mean 'shape'?"),
        ({"app": "b"}, "c.app: expected a name from roost_apps, found 'b'. Known: a."),
        ({"app": None}, "the key 'app' is missing"),
        ({"app_settings": {"runtime": "octav"}}, "Did you mean 'octave'?"),
        ({"outputs": "r.mat"}, "c.outputs: expected a list"),
        ({"outputs": ["../r.mat"]}, "expected a path inside the task's folder"),
        ({"outputs": ["/r.mat"]}, "expected a path inside the task's folder"),
        ({"outputs": ["r.mat"], "verify": {"s.mat": {}}}, "'s.mat' is not among the outputs"),
        ({"outputs": ["r.mat"], "verify": {"r.mat": {"variables": {"x": {"shape": [3]}}}}}, "two or more whole"),
        ({"params": {"size": 1}, "args": ["{sise}"]}, "{sise} names no parameter. Did you mean 'size'?"),
        ({"params": {"n": 1}, "args": [{"n": None}]}, 'Quote it: "{n}"'),
        ({"params": {"n": 2**53 + 1}}, "an integer that a double holds exactly"),
        ({"params": {"day": datetime.date(2020, 1, 1)}}, "quote a date"),
        ({"params": {"p": "a/b"}, "label": "{p}"}, "text that can name a folder"),
        ({"label": ".."}, "text that can name a folder"),
        ({"sweep": {"n": []}}, "c.sweep.n: expected a list, such as [a, b], found []"),
        ({"sweep": {"n": [1, 1]}}, "two tasks have the label 'n=1'"),
        ({"tasks": [{"n": 1}], "sweep": {"n": [2]}}, "'n' is set in both tasks and sweep"),
        ({"sweep": {name: list(range(1000)) for name in "abc"}}, "at most 20,000 tasks, found 1,000,000,000"),
    ],
)
def test_mistakes_are_named(campaign, settings, message):
    with pytest.raises(RoostError, match=re.escape(message)):
        expand(campaign(**settings))


@pytest.mark.parametrize("file", ["private/f.m", "@shape/f.m", "+tools/f.m", "f.txt", "F.m"])
def test_an_entry_must_be_callable_from_outside(campaign, file):
    check_entry(campaign().app, [file, "deep/er/f.m"])
    with pytest.raises(RoostError, match="found no function 'f'"):
        check_entry(campaign().app, [file])


def test_an_entry_in_two_subfolders_is_refused(campaign):
    check_entry(campaign().app, ["backup/f.m", "f.m"])
    with pytest.raises(RoostError, match=re.escape("could be any of backup/f.m, lib/f.m")):
        check_entry(campaign().app, ["backup/f.m", "lib/f.m"])
