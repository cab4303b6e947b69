"""What a task of a pack finds and leaves, on each engine. tests/pool/test_isolation.py has the schedulers."""

import shutil

import pytest
import yaml

from plugins.module_utils.job.files import Limits
from plugins.module_utils.reconcile.start import restart_seconds
from tests import neighbours
from tests.doubles.trees import write

every_engine = pytest.mark.parametrize("runtime", ["octave", "licensed", "shared"])
WRITE = "put('out', 'mine');"


def evaluate(bench, runtime, deeds, **settings):
    """Run each deed as a task of one job."""
    bench.variables["default_runtime"] = runtime
    bench.code("main", "eval(what);", arguments="what")
    shutil.copy(neighbours.PROJECT / "src/put.m", bench.project / "src")
    bench.campaign |= {"args": ["{what}"], "label": "{n}", **settings}
    bench.campaign["tasks"] = [{"n": n, "what": what} for n, what in enumerate(deeds)]
    bench.build()
    return bench.job()


def delivered(bench, task, name="out"):
    path = bench.scratch / f"delivered/tasks/{task}/{name}"
    return path.read_text() if path.exists() else None


@pytest.mark.parametrize(
    ("runtime", "app", "pool"),
    [(runtime, app, 0) for runtime in ("licensed", "shared") for app in ("any_code", "plain_code")]
    + [("licensed", "any_code", 2)],
)
def test_every_output_is_the_same_alone_and_in_any_pack(bench, runtime, app, pool):
    def outcomes(labels):
        settings = {"resources": {"pool": pool}} if pool else {}
        bench.variables["campaigns"] = {"work": neighbours.campaign(app, deeds, labels, **settings)}
        bench.build()
        return {
            label: (ending.problem and ending.problem.cause, ending.printed, delivered(bench, task, "found.txt"))
            for task, (label, ending) in enumerate(zip(labels, bench.job(), strict=True))
        }

    shutil.copytree(neighbours.PROJECT, bench.project, dirs_exist_ok=True)
    apps = yaml.safe_load((bench.project / "roost.yml").read_bytes())["roost_apps"]
    bench.variables |= {"apps": {app: apps[app]}, "default_runtime": runtime}
    deeds = neighbours.deeds_of_tasks(app, 8)
    alone = {label: outcomes([label])[label] for label in deeds}
    assert all(
        "shipped" in printed and ("workers" in printed) == bool(pool) for _state, printed, _output in alone.values()
    )
    for order in neighbours.orders(deeds, 1):
        assert outcomes(order) == alone


@pytest.mark.parametrize("place", ["../left", "../../home/left", "../../tmp/left", "../app/left", "../app/data.txt"])
def test_what_plain_code_writes_outside_its_folder_is_gone_for_the_next_task(bench, place):
    bench.variables["default_runtime"] = "octave"
    bench.campaign |= {"sweep": {"n": [1, 2, 3]}, "args": ["{n}", place]}
    look = "if isfile(place), disp(fileread(place)); end"
    bench.code("main", f"{look}\nif n == 2, fprintf(fopen(place, 'w'), 'new'); end", arguments="n, place")
    write(bench.project / "src/data.txt", "old")
    bench.build()
    assert {(ending.problem, ending.printed) for ending in bench.job()} == {(None, "old" * place.endswith(".txt"))}


@every_engine
def test_outputs_are_delivered_however_the_task_ends(bench, runtime):
    deeds = [
        WRITE + "exit(0);",
        WRITE + "exit(3);",
        WRITE + "error('No good.');",
        WRITE + "kill(getpid(), 9);",
        "fprintf(fopen('out', 'w'), 'mine');",
        "fprintf(fopen('out', 'w'), 'mine'); quit();",
        "put('real', 'mine'); symlink([pwd() '/real'], 'out');",
        "put([getenv('HOME') '/real'], 'mine'); symlink([getenv('HOME') '/real'], 'out');",
        "put('farewell.m', 'put(''out'', ''mine'');'); rehash(); atexit('farewell');",
        "global last; last = onCleanup(@() system('printf mine >out'));",
        WRITE + "if ~isdeployed(), restoredefaultpath(); end; clear('all');",
        WRITE + "cd('/');",
        "rmdir(pwd());",
        WRITE,
    ]
    endings = evaluate(bench, runtime, deeds, outputs=["out"])
    causes = [ending.problem and ending.problem.cause for ending in endings]
    assert causes == [None, "exit_status", "error", "signal", *[None] * 10]
    assert [delivered(bench, task) for task in range(len(deeds))] == [*["mine"] * 12, None, "mine"]


def test_a_fork_has_its_own_threads_names_and_figures(bench):
    deed = "x = ones(600); y = fft2(x * x); z = ones(3000); fprintf('%d %s', y(1), tempname('/'));"
    endings = evaluate(bench, "octave", [deed] * 3, resources={"cpus": 2})
    assert {ending.printed.split()[0] for ending in endings} == {str(600**3)}
    assert len({ending.printed for ending in endings}) == 3
    marks = [line.split() for line in (bench.scratch / "logs/marks").read_text().splitlines()]
    used = [(float(mark[3]), int(mark[4])) for mark in marks if mark[1] == "done"]
    assert [(cpu > 0, kilobytes > 3000**2 * 8 / 1024) for cpu, kilobytes in used] == [(True, True)] * 3


def test_a_task_that_ends_the_waiting_octave_costs_the_others_nothing(bench):
    killer, other = evaluate(bench, "octave", ["kill(getppid(), 9); pause(30);", "disp('ran');"])
    assert (killer.problem.kind, other.problem, other.printed) == ("SIGKILL", None, "ran")


@pytest.mark.parametrize(
    ("body", "starts"),
    [
        ("x = helper(rand(3)) \\ ones(3, 1); save('out', 'x'); % a word or two", 1),
        ("% global, setenv and eval are only mentioned\nstream = fopen('out', 'w');", 1),
        ("setenv('A', 'b');", 3),
        ("cellfun('lsode_options', {});", 3),
        ("cellfun(['lsode' '_options'], {});", 3),
        ("persistent x", 3),
        ("fclose(fopen('made.m', 'w'));", 3),
        ("fclose(fopen([mfilename('fullpath') '.cache'], 'w'));", 3),
        ("fclose(fopen([getenv('TMPDIR') '/left'], 'w'));", 1),
    ],
)
def test_only_plain_code_shares_a_start_of_matlab(bench, body, starts):
    bench.variables["default_runtime"] = "licensed"
    bench.code("main", body)
    write(bench.project / "src/helper.m", "function y = helper(x)\ny = x + eye(3);\nend\n")
    bench.campaign["sweep"] = {"n": [1, 2, 3]}
    bench.build()
    assert [ending.problem for ending in bench.job()] == [None] * 3
    assert bench.matlab.count("start") == starts


def test_restarts_count_in_the_size_and_the_time_limit_of_a_pack(bench):
    def seconds(runtime, body):
        bench.variables["default_runtime"] = runtime
        bench.code("main", body)
        return restart_seconds(bench.resolve_campaign(dry_run=True))

    assert [seconds("octave", "global x"), seconds("licensed", "x = 1;"), seconds("shared", "global x")] == [0, 1.5, 15]
    assert [Limits(5).of_work(1, restarts=True), Limits(5).of_work(3), Limits(5).of_work(3, restarts=True)] == [
        5,
        15,
        135,
    ]
    assert Limits(5).of_job(3, restarts=True) - Limits(5).of_job(3) == 120


def test_a_licence_that_is_refused_at_a_restart_is_a_licence_problem(bench):
    refuse = f"put('{bench.matlab.root}/double/planted.json', '{{\"busy\": 1}}');".replace("it's", "it''s")
    endings = evaluate(bench, "licensed", [refuse, "1;", "2;"])
    assert [ending.problem and ending.problem.cause for ending in endings] == [None, "license", "license"]


@pytest.mark.parametrize("runtime", ["licensed", "shared"])
def test_the_gpus_generator_is_seeded_from_the_task(bench, runtime):
    bench.app |= {"runtime": runtime, "env": {"DOUBLE_GPUS": "1"}}
    seeds = (
        "[{gpuArray(gpurng().Seed)}; fetchOutputs(parfevalOnAll(gcp(), @() gpurng().Seed, 1), 'UniformOutput', false)]"
    )
    bench.code("set_up", "setenv('EARLY', num2str(gpurng().Seed));")
    bench.app["init"] = "set_up"
    early = "assert(str2double(getenv('EARLY')) == gpurng().Seed);"
    bench.code("main", f"{early}\nparfor k = 1:2, end\nseeds = {seeds};\nfprintf('%d ', seeds{{:}});")
    bench.campaign |= {"sweep": {"n": [1, 2]}, "resources": {"gpus": 1, "pool": 2}}
    bench.build()
    printed = [ending.printed.split() for ending in bench.job()]
    assert [int(seeds[0]) for seeds in printed] == [spec.task.seed for spec in bench.specs()]
    assert len({seed for seeds in printed for seed in seeds}) == 6
    assert ("roost_worker/roost_gpu.m" in bench.resolve_campaign().build.files) == (runtime == "shared")

    bench.campaign["resources"] = {"pool": 2}
    assert [ending.printed for ending in bench.job()] == ["0 0 0"] * 2
    bench.code("main", "disp('ran');")
    del bench.app["init"]
    bench.app["env"], bench.campaign["resources"] = {}, {"gpus": 1}
    bench.build()
    assert [ending.printed for ending in bench.job()] == ["ran"] * 2, "MATLAB finds no device that it can use"
