"""`debug`: a task on the controller, run by `run.sh` and at a real Octave's prompt."""

import json
import os
import pty
import re
import select
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.doubles import Matlab, make_runtime
from tests.doubles.trees import write
from tests.simulation import Simulation
from tests.support import IS_ROOT, ROOT, clean_environment, pool_processes, readable_by_another, run, snapshot, wait_for

WRITTEN = Path("roost-debug", "work", "main")  # the only task of the campaign `work`
SECRET = "s3cret"


@pytest.fixture
def study(copy_of):
    return copy_of(ROOT / "tests/projects/debugging")


@pytest.fixture
def shared(site):
    """A folder that the jobs' account can read."""
    folder = Path(tempfile.mkdtemp(dir=site.folder))
    folder.chmod(0o755)
    return folder


def debug(project, campaign, label=(), **options):
    options.setdefault("roost_debug_dir", str(project.folder / "roost-debug"))
    return project.run_directly(["debug"], roost_only=campaign, roost_labels=label or [], **options)


def written(project, app, files, **campaign):
    """The folder of a task that has never run, in a project of this one app."""
    for name, text in files.items():
        write(project.folder / name, text)
    project.settings |= {"roost_apps": {"app": app}, "roost_campaigns": {"work": {"app": "app", **campaign}}}
    assert "It has not run yet" in debug(project, "work").succeeded().output
    return project.folder / WRITTEN


def run_sh(folder, *arguments, **environment):
    return run(folder / "run.sh", *arguments, cwd="/", env=clean_environment(**environment))


def at_the_prompt(folder, *lines):
    """Type each line into Octave once it asks for one. Return what it printed after each, with the next prompt."""
    ours, theirs = pty.openpty()
    command = ["octave", "--no-window-system", "--no-history", "--no-init-file", "--no-line-editing", "--quiet"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    deadline, answers = time.monotonic() + 120, []
    with subprocess.Popen(command, cwd=folder, env=clean_environment(PAGER="cat"), **streams) as octave:
        os.close(theirs)
        try:
            for line in ("", *lines):
                os.write(ours, f"{line}\n".encode() if line else b"")
                printed = b""
                while not re.search(rb"(octave:\d+|debug)> \Z", printed):
                    assert select.select([ours], [], [], deadline - time.monotonic())[0], printed
                    printed += os.read(ours, 4096)
                answers.append(printed.decode().replace("\r", "").removeprefix(f"{line}\n"))
        finally:
            octave.kill()
            os.close(ours)
    return answers[1:]


@pytest.mark.core
@pytest.mark.scheduler
@pytest.mark.any_release
def test_a_task_fails_here_as_it_did_on_its_worker(study):
    assert "Run the project first" in debug(study, "fits", "dose=2").failed().output
    study.run_directly().failed()
    failed, rejected = study.rows["dose=2"], study.rows["dose=1"]
    assert (rejected["cause"], rejected["total"]) == ("wrong_result", "1250")
    for row in (failed, rejected):
        provenance = json.loads(Path(row["logs"], "provenance.json").read_bytes())
        assert [provenance[name] for name in ("state", "cause", "seed")] == ["failed", row["cause"], int(row["seed"])]

    top, before = study.folder / "src/scratch", snapshot(study.workspace)
    assert debug(study, "fits", "dose=2", roost_debug_dir=str(top), check=True).succeeded().changed == 1
    assert not top.exists()
    told = study.playbook("debug", roost_only="fits", roost_labels="dose=2", roost_debug_dir=str(top))
    folder = top / "fits/dose=2"
    assert f"{folder}/run.sh" in told.succeeded().output
    assert "out of bound" in told.words
    assert "code/ is src" in told.words
    assert snapshot(study.workspace) == before
    for name in ("fit.m", "base.m"):  # the task cannot reach the second
        assert (folder / "code" / name).read_bytes() == (study.folder / "src" / name).read_bytes()

    printed, error = (Path(failed["logs"], f"{name}.txt").read_text().strip() for name in ("stdout", "stderr"))
    assert printed.startswith("naïve 'text', dose 2, 14, 0.")
    for _again in range(2):
        ran = run_sh(folder)
        assert ran.status == 1
        assert {printed, *error.splitlines()[:3]} <= set(ran.output.splitlines()), ran.output
        assert "failed in code/parts/weigh.m line 3" in ran.output
        assert SECRET not in ran.output + told.output
    assert not list(folder.glob("*.kept-*"))
    holders = [path for path in top.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]
    assert [(path.name, path.stat().st_mode & 0o777) for path in holders] == [("environment.sh", 0o600)]
    assert top.stat().st_mode & 0o777 == 0o700
    assert not readable_by_another(top)

    assert debug(study, "fits", "dose=2", roost_debug_dir=str(top)).succeeded().changed == 0
    assert study.run_directly().failed().changed == 0  # though the folder lies in the apps' source

    mend = f"system('sed -i s/10/1:2/ {folder}/code/parts/weigh.m');"
    stop, variables, stack, _mend, _left, again, after = at_the_prompt(
        folder,
        "mine = 7; was = {pwd, path, getenv('HOME')}; roost_debug",
        "disp([dose weight])",
        "dbstack",
        mend,
        "dbquit",
        "roost_debug",
        "disp([mine isequal(was, {pwd, path, getenv('HOME')}) debug_on_error() numel(getenv('TOKEN'))])",
    )
    assert printed in stop
    assert "stopped in weigh at line 3" in stop
    assert stop.endswith("debug> ")
    assert variables.split()[:2] == ["2", "125"]
    assert "fit at line 11" in stack
    assert printed in again
    assert "ended well" in again
    assert after.split()[:4] == ["7", "1", "0", "0"]
    assert "code/parts/weigh.m is edited here" in run_sh(folder).succeeded().output
    assert (folder / "run/outputs/returns.mat").exists()

    study.campaign["fail_on_output"] = ["naïve"]
    study.run_directly().failed()
    assert [study.rows["dose=1"][name] for name in ("cause", "total")] == ["forbidden_output", "1250"]
    assert json.loads(Path(rejected["logs"], "provenance.json").read_bytes())["cause"] == "forbidden_output"


def test_it_takes_exactly_one_task(study):
    assert "Did you mean 'dose=2'?" in debug(study, "fits", "dose=22").failed().output
    assert "no task has the label 'main'" in debug(study, "fits", "main").failed().output
    assert "one task, found 2. Choose among: dose=1, dose=2" in debug(study, [], ["dose=1", "dose=2"]).failed().output
    assert "one task, found none" in debug(study, "fits").failed().output
    study.campaigns["again"] = study.campaigns["bases"]
    assert "found 2 campaigns: bases, again" in debug(study, [], "main").failed().output
    assert not (study.folder / "roost-debug").exists()


def test_it_keeps_what_the_user_has_added_or_edited(study):
    app, files = {"command": ["./a.sh"], "source": "sh"}, {f"sh/{name}.sh": f"echo {name}\n" for name in "abcde"}
    write(study.folder / WRITTEN / "mine.txt", "mine")
    for name, text in files.items():
        write(study.folder / name, text)
    study.settings |= {"roost_apps": {"app": app}, "roost_campaigns": {"work": {"app": "app"}}}
    debug(study, "work").succeeded()
    assert os.listdir(study.folder / WRITTEN) == ["mine.txt"]
    folder = study.folder / f"roost-debug/work@{study.folder.name}/main"

    for name in "bdf":
        write(folder / f"code/{name}.sh", "edited")
    for name in "abf":
        write(study.folder / f"sh/{name}.sh", "echo new\n")
    for name in "cd":
        (study.folder / f"sh/{name}.sh").unlink()
    (folder / "code/e.sh").unlink()
    assert "edited them: code/b.sh, code/f.sh, code/d.sh." in debug(study, "work").succeeded().output
    found = {path.stem: path.read_text() for path in (folder / "code").iterdir()}
    assert found == {"a": "echo new\n", "b": "edited", "d": "edited", "e": "echo e\n", "f": "edited"}
    assert debug(study, "work").succeeded().changed == 0

    run_sh(folder).succeeded()
    time.sleep(0.02)  # a tick of the clock of file times
    write(folder / "run/outputs/notes.txt", "mine")
    assert "kept in run.kept-1" in run_sh(folder).succeeded().output
    assert (folder / "run.kept-1/outputs/notes.txt").read_text() == "mine"


def test_a_command_with_its_arguments_links_outputs_and_time_limit(study, shared):
    write(shared / "atlas/a.txt", "atlas")
    script = (
        '#!/bin/bash\necho "$1|$ROOST_LABEL|$(cat atlas/a.txt)|$OWN"\n[[ -L atlas ]] && source "$ROOST_APP/end.sh"\n'
    )
    files = {"sh/go.sh": script, "sh/end.sh": "no_such_program\n"}
    inputs = {"atlas": {"path": str(shared / "atlas"), "link": True}}
    settings = {"args": ["a $b"], "inputs": inputs, "outputs": ["out"], "resources": {"time": "1s"}}
    folder = written(study, {"command": ["./go.sh"], "source": "sh"}, files, **settings)
    assert not (folder / "roost_debug.m").exists()
    ran = run_sh(folder, OWN="only in this shell")
    assert ran.status == 1
    for expected in ("a $b|main|atlas|\n", "code/end.sh: line 1: no_such_program", "with the status 127"):
        assert expected in ran.output
    for ending, expected in {"touch other": "its outputs. It left: atlas other", "sleep 600": "time limit"}.items():
        write(folder / "code/end.sh", ending)
        assert expected in run_sh(folder).failed().output
    assert "lacks the app's program" in run_sh(folder, "/no/such/program").failed().output


def test_a_linked_input_and_a_toolbox_that_only_the_submit_host_has(study, shared, monkeypatch):
    write(shared / "atlas/a.txt", "atlas")
    write(shared / "toolbox/deep/tool.m", "function tool()\ndisp(fileread('atlas/a.txt'));\nend\n")
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and str(shared) not in str(path))
    app = {"source": "m", "entry": "main", "path": [str(shared / "toolbox")]}
    inputs = {"atlas": {"path": str(shared / "atlas"), "link": True}}
    folder = written(study, app, {"m/main.m": "function main()\ntool();\nend\n"}, inputs=inputs)
    shutil.rmtree(shared)
    assert run_sh(folder).succeeded().output.startswith("atlas\n")


def test_a_script_in_its_workdir(study):
    script = (
        "clear all\nn = 1;\nx = n + load('../data/x.txt');\nsave('../results/r.mat', 'x');\ndisp(x); z = y;\nexit\n"
    )
    app = {"source": "legacy", "entry": "run_all", "workdir": "code"}
    settings = {"params": {"n": 30}, "inputs": {"../data/x.txt": "data/weights.txt"}, "outputs": ["../results/r.mat"]}
    folder = written(study, app, {"legacy/code/run_all.m": script}, **settings, returns=["z"])
    ran = run_sh(folder).failed()
    assert "35\n" in ran.output
    assert "failed in code/code/run_all.m line 5" in ran.output

    edit = "f = which('run_all'); t = strrep(fileread(f), '= y', '= 2'); f = fopen(f, 'w'); fputs(f, t); fclose(f);"
    lines = ("y = 7; roost_debug", "disp(x)", edit, "dbquit", "roost_debug", "disp(y), who")
    stop, x, _edit, _left, again, after = at_the_prompt(folder, *lines)
    assert "'y' undefined" in stop
    assert (stop.split()[-1], x.split()[0]) == ("debug>", "35")
    assert "has ended with exit" in again
    assert (after.split()[0], after.split()[-2]) == ("7", "y")
    run_sh(folder).succeeded()
    assert {path.name for path in (folder / "run/outputs").rglob("*.mat")} == {"r.mat", "returns.mat"}
    assert not (folder / "code/results").exists()


def test_the_build_is_the_workers_or_is_made_here(study):
    make = "function make()\nf = fopen('made.m', 'w'); fprintf(f, 'disp(%d)', getuid()); fclose(f);\nend\n"
    files = {"m/make.m": make, "m/main.m": "function main()\nmade;\nend\n"}
    folder = written(study, {"source": "m", "entry": "main", "build": "make"}, files)
    assert f"to build the app.\n{os.getuid()}\n" in run_sh(folder).succeeded().output
    assert "to build" not in run_sh(folder).succeeded().output

    study.run_directly().succeeded()
    shutil.rmtree(folder)
    assert "It is verified" in debug(study, "work").succeeded().output
    assert run_sh(folder).succeeded().output.startswith("65534\n" if IS_ROOT else f"{os.getuid()}\n")
    write(folder / "code/make.m", make.replace("getuid()", "-1"))
    assert "\n-1\n" in run_sh(folder, "--build").succeeded().output


@pytest.mark.parametrize("engine", ["matlab", "matlab_runtime"])
def test_a_runtime_that_this_machine_lacks_and_a_compiled_apps_source(study, shared, engine):
    root = Matlab(shared / "far", "R2025b").root if engine == "matlab" else make_runtime(shared / "far", "R2025b", 0)
    study.settings |= {"roost_runtimes": {"far": {"engine": engine, "root": str(root)}}, "roost_default_runtime": "far"}
    files = {"m/main.m": "function main(n)\nerror('my:own', 'found %d', n);\nend\n"}
    folder = written(study, {"source": "m", "entry": "main"}, files, args=[3], resources={"cpus": 2})
    shutil.rmtree(root)
    ran = run_sh(folder)
    assert (ran.status, ran.output.count("\n")) == (2, 1)
    assert "R2025b" in ran.output
    assert "Name your own MATLAB or Octave: run.sh /path/to/bin/matlab" in ran.output
    for own in (Matlab(shared / "it's mine", "R2025b").root, "octave"):
        ran = run_sh(folder, own)
        assert (ran.status, "other random numbers" in ran.output) == (1, own == "octave"), ran.output
        assert "Error: found 3\n  in main (main.m line 2)" in ran.output


def test_matlabs_prompt_is_told_to_stop_at_an_error_and_is_left_as_it_was(study, shared):
    matlab = Matlab(shared / "matlab", "R2025b")
    study.settings |= {"roost_runtimes": {"m": {"engine": "matlab", "root": str(matlab.root)}}}
    study.settings["roost_default_runtime"] = "m"
    main = "function main(n)\nerror('my:own', 'found %d %d %s', n, maxNumCompThreads(), getenv('OWN'));\nend\n"
    app = {"source": "m", "entry": "main", "env": {"OWN": "é'$"}}
    folder = written(study, app, {"m/main.m": main}, args=[3], resources={"cpus": 3})
    write(shared / "own/pathdef.m", "function folders = pathdef()\nfolders = path();\nend\n")  # keeps the double's
    write(shared / "own/dbstatus.m", "function stops = dbstatus()\nstops = struct('cond', {});\nend\n")
    for name in ("dbstop", "dbclear"):
        write(shared / f"own/{name}.m", f"function {name}(a, b)\ndisp(['{name} ' a ' ' b]);\nend\n")
    state = "{pwd, path, getenv('HOME'), getenv('OWN'), maxNumCompThreads()}"
    statement = f"was = {state}; try, roost_debug; catch e, disp(e.message); end; disp(isequal(was, {state}))"
    environment = clean_environment(MATLABPATH=str(shared / "own"))
    ran = run(matlab.program, "-batch", statement, cwd=folder, env=environment).succeeded()
    assert ran.output.splitlines()[:4] == ["dbstop if error", "dbclear if error", "found 3 3 é'$", "1"], ran.output


def test_a_binary_on_a_runtime_of_the_users_own(study, shared):
    write(shared / "theirs.m", "function theirs(text)\nerror('my:own', 'found %s', text);\nend\n")
    Matlab(shared / "matlab", "R2025b").compile(shared / "theirs.m", study.folder / "bin")
    study.settings["roost_runtimes"] = {"far": {"root": str(make_runtime(shared / "far", "R2025b", 0))}}
    study.settings["roost_default_runtime"] = "far"
    folder = written(study, {"binary": "bin/theirs"}, {}, args=[3])
    assert "found 3" in run_sh(folder).failed().output
    shutil.rmtree(shared / "far")
    assert "Expected MATLAB Runtime R2025b" in run_sh(folder).failed().output
    assert "found 3" in run_sh(folder, make_runtime(shared / "near", "R2025b", 0)).failed().output


def test_ranks_modules_and_an_interrupt(study):
    launcher = ["bash", "-c", '"$@" && "$@"', "-"]
    app = {"command": ["./go.sh"], "source": "sh", "launcher": launcher, "modules": ["absent"]}
    folder = written(study, app, {"sh/go.sh": "#!/bin/sh\necho rank $1\n"}, args=["a"], resources={"ranks": 2})
    assert "run.sh --no-modules" in run_sh(folder).failed().output
    ran = run_sh(folder, "--no-modules").succeeded()
    assert ran.output.splitlines()[:-1] == ["rank a", "rank a"]

    write(folder / "code/go.sh", "#!/bin/sh\necho started\nsleep 600\n")
    with subprocess.Popen([folder / "run.sh", "--no-modules"], stdout=subprocess.PIPE, start_new_session=True) as first:
        try:
            assert first.stdout.readline() == b"started\n"  # while it runs
            assert "already being run" in run_sh(folder).failed().output
        finally:
            os.killpg(first.pid, signal.SIGINT)
    assert first.returncode == 130
    wait_for(lambda: not pool_processes(folder))


def test_a_lost_task_has_provenance(tmp_path):
    simulation = Simulation(tmp_path, work={"args": [7]})
    simulation.run()
    (job,) = simulation.scheduler.jobs
    simulation.scheduler.jobs.clear()
    simulation.step()
    provenance = json.loads(Path(simulation.workspace.attempt_folder(job, 0), "provenance.json").read_bytes())
    assert [provenance[name] for name in ("state", "cause", "arguments")] == ["failed", "lost", ["7"]]
    assert "left the queue" in provenance["detail"]
