"""Whatever a project names is in the key, and what its tasks write there is not."""

import os
import re
import tempfile
import time
from pathlib import Path

import pytest

from tests.doubles import Matlab, make_runtime
from tests.support import SUBMIT, run, wait_for


@pytest.fixture
def data(site):
    """A folder that the submit host and the workers see, and may write to."""
    folder = Path(tempfile.mkdtemp(dir=site.folder))
    folder.chmod(0o777)
    return folder


def write(path, text, mode=0o666):
    if not path.parent.exists():
        path.parent.mkdir(parents=True)
        path.parent.chmod(0o777)
    path.write_text(text)
    path.chmod(mode)
    return path


def study_folder(study, name):
    return write(study.shared / name / ".keep", "").parent


def out(study, label="main", campaign="first"):
    return (study.results_of(campaign) / label / "out").read_text().strip()


def does_nothing(study):
    study.new_starts()
    return (study.run().succeeded().changed, study.new_starts()) == (0, [])


def reruns(study, file):
    """The tasks that a run starts, which must name this file."""
    assert f"{file} changed" in study.run().succeeded().output
    return study.new_starts()


def test_a_toolbox_a_library_and_arguments_at_any_depth(journalled, data):
    study = journalled
    toolbox = write(data / "toolbox/sub/gain.m", "function g = gain()\ng = 2;\nend\n")
    library = write(data / "lib/libx.so.1", "one")
    files = {name: write(data / f"{name}/v.txt", text) for name, text in {"a": "1", "b": "5", "atlas": "0"}.items()}
    write(study.folder / "src/scale.m", "function y = scale(s)\ny = gain() * load([s.in{2} '/v.txt']);\nend\n")
    write(study.folder / "rows.csv", f"id,where\na,{data}/a\nb,{data}/b\n")
    app = {"source": "src", "entry": "scale", "path": [str(data / "toolbox")], "library_path": [str(data / "lib")]}
    study.settings["roost_apps"]["step"] = app
    study.campaign.update(table="rows.csv", label="{id}", returns=["y"], collect=["y"], pack=2)
    study.campaign.update(args=[{"in": [1, "{where}"], "atlas": str(files["atlas"])}], untracked=[str(data / "atlas")])

    def submitted():
        output = study.run().succeeded().output
        return re.findall(r"Submit .* \((.*)\): (.*)", output), [row["y"] for row in study.rows.values()]

    assert submitted() == ([("new", "a, b")], ["2", "10"])
    write(files["atlas"], "9")
    os.utime(toolbox, (0, 0))
    assert submitted() == ([], ["2", "10"])
    write(toolbox, toolbox.read_text().replace("2", "3"))
    assert f"Would submit 2 tasks of first ({toolbox} changed)" in study.run("--check").succeeded().output
    assert submitted() == ([(f"{toolbox} changed", "a, b")], ["3", "15"])
    write(files["b"], "7")
    assert submitted() == ([(f"{files['b']} changed", "b")], ["3", "21"])
    write(library, "two")
    assert submitted()[0] == [(f"{library} changed", "a, b")]
    study.campaign["untracked"] = [str(data / "toolbox/sub")]
    assert study.run().succeeded().changed == 0
    write(data / "toolbox/new.m", "")
    study.campaign["untracked"].append(str(data / "toolbox/logs"))
    assert submitted()[0] == [(f"{data}/toolbox/new.m changed", "a, b")]


def test_the_helpers_beside_a_script(journalled, data):
    study = journalled
    script = write(data / "tool.sh", '#!/bin/sh\n. "$(dirname "$0")/helper.sh"\n', 0o755)
    for folder, app in ((data, str(script)), (study.folder, "./tool.sh")):
        write(folder / "tool.sh", script.read_text(), 0o755)
        helper = write(folder / "helper.sh", "echo 1 >out")
        study.settings["roost_apps"]["step"]["command"] = app
        study.campaign["outputs"] = ["out"]
        study.run().succeeded()
        write(folder / "notes.txt", "of no use to it")
        assert study.run().succeeded().changed == 0
        write(helper, "echo 2 >out")
        reruns(study, helper if folder == data else helper.name)
        assert out(study) == "2"


def test_where_a_linked_input_points(journalled, data):
    study, current = journalled, data / "current"
    for version in "12":
        os.utime(write(data / f"v{version}/x", version), (0, 0))
    current.symlink_to("v1")
    study.only("cat in/x >out", inputs={"in": {"path": str(current), "link": True}}, outputs=["out"])
    study.run().succeeded()
    assert does_nothing(study)
    current.unlink()
    current.symlink_to("v2")
    assert (reruns(study, current / "x"), out(study)) == (["first/main"], "2")


@pytest.mark.scheduler
@pytest.mark.any_release
def test_what_tasks_write_there_is_no_change(journalled, data):
    study = journalled
    raw = {subject: write(data / f"raw/{subject}.nii", subject) for subject in "abc"}
    script = "cp in/$1.nii in/s$1.nii; echo header >>in/$1.nii; mkdir -p $2/$1; touch $2/$1/done; cat in/s$1.nii >out"
    inputs = {"in": {"path": str(data / "raw"), "link": True}}
    arguments = ["{id}", str(data / "derived")]
    study.only(script, sweep={"id": list(raw)}, args=arguments, inputs=inputs, outputs=["out"], pack=2)
    study.run().succeeded()
    assert "Its tasks have altered 3 inputs in place" in study.run("--check").succeeded().output
    assert does_nothing(study)
    assert does_nothing(study)
    write(raw["b"], "scanned again")
    assert len(reruns(study, raw["b"])) == 3
    assert does_nothing(study)


@pytest.mark.scheduler
@pytest.mark.any_release
def test_a_run_while_jobs_write_and_a_cancel_outdate_nothing(journalled, data):
    study = journalled
    script = "echo begun >$2/$1; [[ $1 == quick ]] || await go; echo 1 >out"
    study.only(script, sweep={"id": ["quick", "slow"]}, label="{id}", args=["{id}", str(data)], outputs=["out"])
    study.run(roost_wait=False).succeeded()
    wait_for(lambda: (data / "slow").exists() and (study.workspace / "results/first/quick").exists())
    assert study.run(roost_wait=False).succeeded().output.count("Submit") == 0
    study.playbook("cancel").succeeded()
    (study.shared / "go").touch()
    study.run().succeeded()
    assert study.new_starts() == ["first/quick", "first/slow", "first/slow"]
    assert does_nothing(study)


@pytest.mark.scheduler
@pytest.mark.any_release
@pytest.mark.parametrize("state", ["running", "stopped"])
def test_a_job_that_is_first_seen_long_after_it_wrote(journalled, data, state):
    study, script = journalled, "echo begun >$1/partial; await go; echo 1 >out"
    study.only(script, args=[str(data)], outputs=["out"])
    study.run(roost_wait=False, roost_follower=False).succeeded()
    wait_for((data / "partial").exists)
    if state == "stopped":
        queue = study.site.queue
        (queue.remove if study.site.scheduler == "slurm" else queue.hold)(*study.jobs())
        wait_for(lambda: not study.jobs(running=True))
    time.sleep(3)
    assert "changed)" not in study.run("--check").output
    write(data / "users", "")  # while the job runs, only its delivery can tell who wrote this
    output = study.run(roost_wait=False).output
    assert "Campaign first: 0 of 1 task" in output
    assert re.findall(r"\((.* changed)\)", output) == [f"{data}/users changed"] * (state == "stopped")
    study.playbook("cancel").succeeded()


def test_what_another_campaign_writes_again_is_input_to_those_that_read_it(journalled, data):
    study, between, elsewhere = journalled, data / "between.txt", study_folder(journalled, "by env")
    study.only('echo $1 | tee $2 >"$SHARED/by env/x"; echo same >out', args=["1", str(between)], outputs=["out"])
    study.add("child", 'cat "$1/x" >out', args=[str(elsewhere)], needs=["first"], outputs=["out"])
    study.add("middle", "true", needs=["first"])
    study.add("grandchild", "cat $1 >out", args=[str(between)], needs=["middle"], outputs=["out"])
    study.run().succeeded()
    assert does_nothing(study)
    study.add("unrelated", "cat $1 >out", args=[str(between)], outputs=["out"])
    study.run().succeeded()
    study.campaign["args"][2] = "2"
    study.run().succeeded()
    assert [out(study, campaign=name) for name in ("child", "grandchild")] == ["2", "2"]
    study.new_starts()
    assert (reruns(study, between), out(study, campaign="unrelated")) == (["unrelated/main"], "2")
    assert does_nothing(study)


def test_other_ways_of_naming_a_path_and_of_writing_there(journalled, data):
    study = journalled
    for name in ("frames/T1.nii", "pattern/sub-1/T1.nii", "tool/usage.log", "links/common/x", "links/a/x", "links/b/x"):
        write(data / name, "1")
    for subject in "ab":
        (data / f"links/{subject}/common").symlink_to("../common")
    tool = write(data / "tool/tool.sh", '#!/bin/sh\ndate >>"$(dirname "$0")/usage.log"\n', 0o755)
    study.settings["roost_apps"]["tool"] = {"command": str(tool)}
    study.campaigns["tool"] = {"app": "tool"}
    study.only("true", args=[f"{data}/frames/T1.nii,1"])
    study.add("pattern", "for d in $1; do mkdir -p $d/new; date >$d/new/out; done", args=[f"{data}/pattern/sub-*"])
    subjects = {"sweep": {"id": ["a", "b"]}, "args": [f"{data}/links/{{id}}"], "pack": 2}
    study.add("links", "date >$1/common/$ROOST_LABEL; sleep 1", **subjects)
    inputs = {"in": {"path": str(study_folder(study, "linked")), "link": True}}
    study.add("leaves", "ln -sf $PWD/gone in/latest", inputs=inputs)
    study.run().succeeded()
    time.sleep(1)
    write(data / "pattern/sub-1/new/.DS_Store", "")
    assert does_nothing(study)
    assert reruns(study, write(data / "frames/T1.nii", "2")) == ["first/main"]
    study.campaigns["pattern"]["untracked"] = [f"{data}/pattern/sub-1/logs", f"{data}/pattern/sub-1/new"]
    assert reruns(study, write(data / "pattern/sub-1/T1.nii", "2")) == ["pattern/main"]


@pytest.mark.parametrize("kind", ["input", "linked", "absolute", "source"])
def test_a_dangling_link_is_a_missing_input(journalled, data, kind):
    study = journalled
    folder = study.folder / "in" if kind in ("input", "source") else data / "in"
    write(folder / "a.txt", "a")
    (folder / "b.txt").symlink_to(data / "annex")
    given = {"input": "in", "linked": {"path": str(folder), "link": True}, "absolute": str(folder)}
    if kind == "source":
        study.settings["roost_apps"]["step"]["source"] = "in"
        study.only('cat "$ROOST_APP"/*.txt >out', outputs=["out"])
    else:
        study.only("cat in/* >out", inputs={"in": given[kind]}, outputs=["out"])
    study.run().failed()
    assert (study.problems["main"]["cause"], study.events(SUBMIT)) == ("missing_input", 0)
    assert str(folder / "b.txt") in study.problems["main"]["detail"]
    write(data / "annex", "b")
    study.run().succeeded()
    assert out(study) == "ab"


def test_campaigns_share_random_numbers_only_through_their_seed(journalled):
    study = journalled
    settings = {
        "first": {},
        "second": {},
        "third": {"seed": 0},
        "fourth": {"seed": 0, "results_dir": f"{study.shared}/r"},
    }
    settings["second"]["results_dir"] = f"{study.shared}/second"
    for name, own in settings.items():
        study.add(name, "echo $ROOST_SEED >out", outputs=["out"], **own)
    study.run().succeeded()
    first, second, third, fourth = (out(study, campaign=name) for name in settings)
    assert len({first, second, third}) == 3
    assert third == fourth
    assert does_nothing(study)


@pytest.mark.scheduler
def test_a_failed_tasks_outputs_are_kept_aside(journalled):
    study = journalled
    script = "echo expensive >out; [[ $1 == fails ]] || sleep 60; exit 3"
    study.only(script, sweep={"how": ["fails", "overruns"]}, args=["{how}"], outputs=["out"], resources={"time": "2s"})
    study.run().failed()
    assert [problem["cause"] for problem in study.problems.values()] == ["exit_status", "time_limit"]
    for label, problem in study.problems.items():
        (kept,) = study.workspace.glob(f"aside/first/*/{label}/out")
        assert (kept.read_text(), str(kept.parent) in problem["detail"]) == ("expensive\n", True)
    assert not list(study.results.glob("*"))


@pytest.mark.scheduler
@pytest.mark.any_release
def test_an_edit_while_a_task_runs_is_not_taken_for_its_own(journalled, data):
    study, file = journalled, write(data / "gain.txt", "1")
    study.only('cat $1 >out; touch "$SHARED/read"; await go', args=[str(file)], outputs=["out"])
    study.run(roost_wait=False).succeeded()
    wait_for((study.shared / "read").exists)
    time.sleep(2.5)  # for the wrapper to see that it writes nothing, before and after
    write(file, "2")
    time.sleep(2.5)
    with study.in_background("-v") as again:
        wait_for(lambda: "TASK [roost.matlab.campaign" in again.stdout.readline())
        time.sleep(3)
        (study.shared / "go").touch()
        assert f"{file} changed" in again.stdout.read()
    assert out(study) == "2"


def test_a_result_of_an_edit_that_was_undone_is_made_again(journalled, data):
    study, file = journalled, write(data / "gain.txt", "1")
    study.only("await go; cat $1 >out", args=[str(file)], outputs=["out"])
    study.run(roost_wait=False).succeeded()
    write(file, "2")
    (study.shared / "go").touch()
    study.wait_until_it_ends()
    assert out(study) == "2"
    time.sleep(0.5)  # more than clocks may differ
    write(file, "1")
    reruns(study, file)
    assert out(study) == "1"


@pytest.mark.scheduler
@pytest.mark.any_release
def test_a_job_takes_the_fingerprint_of_a_toolbox_that_only_the_workers_have(journalled, data):
    study, toolbox = journalled, write(data / "tool box/gain.m", "function g = gain()\ng = 2;\nend\n")
    write(study.folder / "src/scale.m", "function y = scale(log)\ny = gain(); save([log '/last.txt'], 'y');\nend\n")
    study.settings["roost_apps"]["step"] = {"source": "src", "entry": "scale", "path": [str(toolbox.parent)]}
    study.campaign.update(args=[str(toolbox.parent)], returns=["y"], collect=["y"])

    def play(*arguments):
        hide = 'mount -t tmpfs none "$0" && exec "$@"'
        command = study.site.command(*arguments, playbook="playbooks/run.yml", **study.arguments())
        return run("unshare", "--mount", "sh", "-c", hide, toolbox.parent, *command)

    assert f"The submit host cannot see {toolbox.parent}, so job" in play().succeeded().output
    assert (play().succeeded().changed, study.events(SUBMIT)) == (0, 1)
    assert study.run().succeeded().changed == 0, "the same files, seen from the submit host"
    write(toolbox, toolbox.read_text().replace("2", "3"))
    assert "takes its fingerprint" not in play("--check").succeeded().output
    assert f"{toolbox} changed" in play().succeeded().output
    assert study.rows["main"]["y"] == "3"
    toolbox.parent.rename(data / "away")
    toolbox.parent.mkdir()
    assert "Is its disk mounted?" in study.run().failed().words
    assert (study.results / "main").exists()


@pytest.mark.only_on("htcondor")
def test_a_toolbox_that_is_compiled_in(journalled, data):
    study, toolbox = journalled, write(data / "toolbox/gain.m", "function g = gain()\ng = 2;\nend\n")
    write(study.folder / "src/scale.m", "function y = scale()\ny = gain();\nend\n")
    matlab = Matlab(data / "matlab", "R2025b", 2)
    study.settings["roost_apps"]["step"] = {"source": "src", "entry": "scale", "path": [str(toolbox.parent)]}
    study.campaign.update(args=[], returns=["y"], collect=["y"])
    runtimes = {"shared": {"root": str(make_runtime(data / "runtime", "R2025b", 3))}}
    settings = {"roost_runtimes": runtimes, "roost_default_runtime": "shared", "roost_build_matlab": str(matlab.root)}
    study.run("-v", **settings).succeeded()
    assert study.run("-v", **settings).succeeded().changed == 0
    write(toolbox, toolbox.read_text().replace("2", "3"))
    assert "is not built from its current sources" in study.run_directly(["campaign"], **settings).failed().words
    assert f"{toolbox} changed" in study.run("-v", **settings).succeeded().output
    assert (study.rows["main"]["y"], matlab.count("compiler")) == ("3", 2)
