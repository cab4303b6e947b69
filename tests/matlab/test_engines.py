"""Playbooks on the real personal pool, with the doubles as MathWorks' software."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from tests.doubles import Matlab, make_runtime
from tests.support import DEMO, ROOT, SUBMIT, open_folder, wait_for


@pytest.fixture
def software():
    with open_folder() as folder:
        yield folder


@pytest.fixture
def matlab(software):
    return Matlab(software / "matlab", "R2025b", 2)


@pytest.fixture
def runtimes(software, matlab):
    return {
        "matlab_runtime": {"root": str(make_runtime(software / "runtime", "R2025b", 3))},
        "matlab": {"engine": "matlab", "root": str(matlab.root)},
        "octave": {"engine": "octave"},
    }


@pytest.mark.parametrize("engine", ["matlab_runtime", pytest.param("matlab", marks=pytest.mark.long)])
def test_every_scenario_runs_unchanged(scenarios, matlab, runtimes, engine):
    """tests/pool runs them on Octave."""
    with ThreadPoolExecutor() as threads:
        runs = threads.map(
            lambda each: each.run(roost_runtimes=runtimes, roost_default_runtime=engine), scenarios.values()
        )
        for outcome in runs:
            outcome.succeeded()
    for project in scenarios.values():
        for name in project.campaigns:
            summary, row = project.summary_of(name), next(iter(project.rows_of(name).values()))
            assert summary["verified"] == summary["tasks"] > 0
            runtime = json.loads(Path(row["logs"], "provenance.json").read_bytes())["runtime"]
            assert (runtime["engine"], runtime["release"]) == (engine, "R2025b")
    assert scenarios["parfor"].summary["notices"] == [], "it must have had its pool"
    apps = sum(len(project.settings["roost_apps"]) for project in scenarios.values())
    assert matlab.count("compiler") == (apps if engine == "matlab_runtime" else 0), (
        "apps that load files share no build"
    )


def test_an_app_from_a_build_host_through_the_gate_to_an_export(demo, software, matlab, runtimes):
    builder = {"ansible_connection": "local", "ansible_python_interpreter": "/usr/bin/python3"}
    hosts = {"roost_build": {"hosts": {"builder": {**builder, "roost_build_matlab": str(matlab.root)}}}}
    (software / "hosts.yml").write_text(yaml.safe_dump(hosts))
    inventories = ["-i", ROOT / "inventory/local", "-i", software / "hosts.yml"]
    demo.settings["roost_apps"]["overlap"]["smoke"] = [8]
    (demo.folder / "src/unused.m").write_text("function unused()\nprofile on\nend\n")

    def on(runtime):
        return {"roost_runtimes": {"shared": runtime}, "roost_default_runtime": "shared"}

    forecast = demo.run(*inventories, "--check", **on({"release": "R2025b", "update": 2, "prefix": str(software)}))
    assert "Compile overlap with R2025b Update 2, for one thread, on builder" in forecast.succeeded().output
    assert (matlab.count("start"), demo.workspace.exists()) == (0, False)

    matlab.plant(compiler_busy=1)
    fit = on(runtimes["matlab_runtime"])
    output = demo.run(*inventories, **fit).succeeded().output
    assert "Waiting up to 1h for a licence: Error: Could not check out a Compiler License" in output
    assert "mcc could not resolve: profile in unused.m" in output
    assert demo.summary["verified"] == 1
    assert demo.run(*inventories, **fit).succeeded().changed == 0
    assert [matlab.count(event) for event in ("start", "compiler", "lingering")] == [2, 1, 0]

    demo.campaign["inputs"] = {"window_overlap.m": "src/unused.m"}
    assert "would run its own window_overlap.m in every task" in demo.playbook("run", **fit).failed().words
    del demo.campaign["inputs"]

    demo.campaign["sweep"]["n"].append(65)
    older = on({"root": str(make_runtime(software / "older", "R2025b", 1))})
    refusal = demo.playbook("run", **older).failed().words
    assert "was built with R2025b Update 2: expected MATLAB Runtime R2025b Update 2 or a later update" in refusal
    assert demo.events(SUBMIT) == 1

    demo.playbook("export", **older, roost_allow_older_update=True).succeeded()
    demo.site.condor("condor_submit_dag", "roost.dag", cwd=demo.workspace / "export")
    wait_for(lambda: len(list(demo.workspace.glob("export/results/overlap/*/result.mat"))) == 2)


def test_a_licence_that_stays_busy_ends_the_build(demo, matlab, runtimes):
    matlab.plant(busy=100)
    settings = {"roost_runtimes": runtimes, "roost_default_runtime": "matlab_runtime", "roost_license_wait": "2s"}
    output = demo.playbook("build", **settings).failed().words
    assert re.search("found none in 2s: MathWorks Licensing Error 4: .* Raise roost_license_wait", output)
    assert 1 <= matlab.count("refused") <= 3


def test_campaigns_share_the_seats_and_the_follower_waits_out_a_refusal(copy_of, matlab, runtimes):
    study = copy_of(DEMO)
    study.edit("src/window_overlap.m", "    windows =", "    pause(1);\n    windows =")
    study.campaign |= {"sweep": {"n": [8, 9]}, "pack": 1, "retry": {"attempts": 1}}
    study.campaigns["other"] = dict(study.campaign)
    runtimes["matlab"]["seats"] = 1
    matlab.plant(seats=1, unreachable=1)
    settings = {"roost_runtimes": runtimes, "roost_default_runtime": "matlab"}

    study.run(roost_wait=False, **settings).succeeded()
    study.wait_until_it_ends()
    study.playbook("status", **settings).succeeded()
    assert [study.summary_of(name)["verified"] for name in study.campaigns] == [2, 2]
    assert {row["attempts"] for name in study.campaigns for row in study.rows_of(name).values()} == {"1"}
    assert (matlab.count("start"), matlab.count("refused")) == (5, 1)
    assert re.search(r"Submit 1 task .*its licence was refused", (study.workspace / "follower/log.txt").read_text())
