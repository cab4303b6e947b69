"""Scripts and functions as researchers write them, on each engine."""

from pathlib import Path

import pytest
import scipy.io

from plugins.module_utils.errors import RoostError
from tests.doubles.trees import write

every_engine = pytest.mark.parametrize("runtime", ["octave", "licensed", "shared"])


def run(bench, runtime, files, **campaign):
    """What each task returned as y, or else its problem."""
    bench.variables["default_runtime"] = runtime
    for name, text in files.items():
        write(bench.project / "src" / name, text)
    bench.campaign |= {"returns": ["y"], **campaign}
    bench.build()
    endings = bench.job()
    assert {name: (bench.project / "src" / name).read_bytes().decode() for name in files} == files
    return [ending.problem or returned(bench, task) for task, ending in enumerate(endings)]


def returned(bench, task):
    return scipy.io.loadmat(bench.scratch / f"delivered/tasks/{task}/returns.mat")["y"].ravel().tolist()


@every_engine
def test_a_script_that_clears_sets_its_constants_and_exits(bench, runtime):
    main = (
        "\ufeff% Größe\r\nclear all; close all; clc\r\nrestoredefaultpath\r\nsettings_here\r\n"
        "clearvars -except C cfg\r\ncfg.b = 7; D = 3 % edit me\r\nglobal G\r\n"
        "y = [i^2, C, cfg.a, cfg.b, D, G, helper()];\r\nexit\r\n"
    )
    files = {
        "main.m": main.removeprefix("\ufeff") if runtime == "shared" else main,
        "lib/settings_here.m": "C = 1;\ncfg = struct();\ncfg.a = -1;\n",
        "lib/helper.m": "function y = helper()\ny = evalin('base', 'C');\nend\n",
    }
    given = {"params": {"cfg": {"a": 5}, "G": 8}, "tasks": [{"i": 2, "C": 10}, {"i": 3, "C": 100}]}
    assert run(bench, runtime, files, **given) == [[4, 10, 5, 7, 3, 8, 10], [9, 100, 5, 7, 3, 8, 100]]


@every_engine
def test_how_a_script_may_end(bench, runtime):
    main = """y = n;
        n = n + 10; clear n; assert(~exist('n', 'var'));
        if y == 1, quit force; elseif y == 2, finish_up(); elseif y == 3, exit(3); elseif y == 4, clear y; exit(0);
        elseif y == 5, pause; elseif y == 6, pause(0.01); pause off; pause; try, exit; catch, y = 0; end
        end"""
    files = {"main.m": main, "finish_up.m": "function finish_up()\ny = -1;\nquit;\nend\n"}
    first, second, status, cleared, paused, last = run(bench, runtime, files, sweep={"n": [1, 2, 3, 4, 5, 6]})
    assert (first, second, status.cause, last) == ([1], [2], "exit_status", [6])
    assert "left no variable y" in cleared.detail
    assert (paused.cause, "pause waits for a key" in paused.detail, "main.m line 4" in paused.detail) == ("error", 1, 1)


@every_engine
def test_a_struct_keeps_the_fields_that_the_campaign_does_not_give(bench, runtime):
    main = "path(pathdef); who = 0; cfg = struct('a', 1, 's', struct('b', 2, 'c', 3)); y = [cfg.a, cfg.s.b, cfg.s.c];"
    assert run(bench, runtime, {"main.m": main}, params={"cfg": {"s": {"b": 5}}}) == [[1, 5, 3]]


def test_a_function_handle_that_octave_cannot_save(bench):
    main = "x = 1; y = n; options = {@sin}; if n == 1, y = struct('fit', {options}); elseif n == 2, save all.mat; end"
    returned, saved, fine = run(bench, "octave", {"main.m": main}, sweep={"n": [1, 2, 3]}, returns=["x", "y"])
    assert (returned.cause, saved.cause, fine) == ("unsavable_value", "unsavable_value", [3])
    assert ("writing 'y'" in returned.detail, "main.m line 1" in saved.detail) == (True, True)


def test_functions_at_the_end_of_a_script_on_octave(bench):
    main = "clear all\nC = 1;\ny = twice(C);\nexit\nfunction r = twice(x)\nr = 2 * pick(x);\nend\n"
    main += "%% Another\nfunction r = pick(x)\nr = x(x);\nend"
    fine, failed = run(bench, "octave", {"main.m": main}, sweep={"C": [1, 2]})
    assert (fine, failed.detail.endswith("pick.m line 10)")) == ([2], True)
    with pytest.raises(RoostError, match=r"one in src/main\.m line 9 and one in src/lib/pick\.m"):
        run(bench, "octave", {"lib/pick.m": "function pick()\nend\n"})


def test_each_branch_runs_its_own_script_of_constants(bench):
    files = {
        "main.m": "switch n\ncase 1, one\ncase 2, two\nend",
        "one.m": "C = 1; y = C;",
        "private/two.m": "C = 2; y = 2 * C;",
    }
    assert run(bench, "octave", files, params={"C": 7}, sweep={"n": [1, 2]}) == [[7], [14]]


@pytest.mark.parametrize("line", ["eval('C = 1;');", "said = evalc('C = 1');"])
def test_an_eval_that_overwrites_a_parameter(bench, line):
    (problem,) = run(bench, "octave", {"main.m": f"{line}\ny = C;"}, params={"C": 7})
    assert "overwrites the parameter C" in problem.detail


def test_a_function_that_reaches_into_the_scripts_workspace(bench):
    setup = "function setup(n)\nif n == 1, evalin('base', 'clear all'); else, assignin('base', 'i', 1); end\nend"
    files = {"main.m": "setup(n);\ny = i^2;", "setup.m": setup}
    fine, wrong = run(bench, "octave", files, params={"i": 3}, sweep={"n": [1, 2]})
    assert (fine, "overwrites the parameter i" in wrong.detail) == ([9], True)


def test_a_function_that_sets_a_global_parameter(bench):
    files = {
        "main.m": "global C D\nif n == 2, defaults(); end\nadvance();\ny = [C D];",
        "defaults.m": "function defaults()\nglobal C\nC = 1;\nend",
        "advance.m": "function advance()\nglobal C D\nD = 2;\nC = C + 1;\nend",
    }
    fine, wrong = run(bench, "octave", files, params={"C": 7}, sweep={"n": [1, 2]})
    assert fine == [8, 2]
    assert "overwrites the parameter C" in wrong.detail
    assert "main.m line 2" in wrong.detail


def test_a_function_that_reads_a_global_parameter_is_its_use(bench):
    files = {
        "main.m": "global C\nif n == 2, defaults(); end\ny = twice();\nC = 3;\ny(2) = twice();",
        "defaults.m": "function defaults()\nglobal C\nC = 1;\nend",
        "twice.m": "function y = twice()\nglobal C\ny = 2 * C;\nend",
    }
    fine, wrong = run(bench, "octave", files, params={"C": 7}, sweep={"n": [1, 2]})
    assert (fine, "overwrites the parameter C" in wrong.detail) == ([14, 6], True)


def test_a_call_that_sets_a_global_parameter_and_reads_it_elsewhere(bench):
    files = {
        "main.m": "global C\nif n == 1, y = read_first(); else\ny = set_first();\nend",
        "read_first.m": "function y = read_first()\ny = twice();\ndefaults();\nend",
        "set_first.m": "function y = set_first()\nprepare();\ny = twice();\nend\nfunction prepare()\ndefaults;\nend",
        "defaults.m": "function defaults()\nglobal C\nC = 1;\nend",
        "twice.m": "function y = twice()\nglobal C\ny = 2 * C;\nend",
    }
    fine, wrong = run(bench, "octave", files, params={"C": 7}, sweep={"n": [1, 2]})
    assert fine == [14]
    assert "overwrites the parameter C" in wrong.detail
    assert "main.m line 3" in wrong.detail


def test_a_load_after_a_read_that_is_no_use(bench):
    main = """disp(C); if n == 0, z = C; end
        if n == 1, D = 2 * D; end
        if n == 2, x.C = 0; else, x.E = 0; end
        save('x.mat', '-struct', 'x'); load x.mat
        y = [C D];"""
    fine, wrong = run(bench, "octave", {"main.m": main}, params={"C": 4, "D": 5}, sweep={"n": [1, 2]})
    assert fine == [4, 10]
    assert "overwrites the parameter C" in wrong.detail


@pytest.mark.parametrize("line", ["D = C = 1;", "C = D = 1;", "a.b = C = max(2, 3);"])
def test_a_chain_of_assignments_overwrites_a_parameter(bench, line):
    with pytest.raises(RoostError, match=r"main\.m line 1 overwrites"):
        run(bench, "octave", {"main.m": f"{line}\ny = C;"}, params={"C": 7})


@pytest.mark.parametrize("main", ["step; step;", "for k = 1:2, step; end"])
def test_a_script_that_runs_again_finds_what_it_has_changed(bench, main):
    files = {"main.m": main, "step.m": "eval('u = 1;'); y = C; C = 2 * C;"}
    assert run(bench, "octave", files, params={"C": 7}) == [[14]]


@pytest.mark.parametrize("form", ["{}\nexit", "function [y, z] = main()\n{}\nend"])
def test_a_caught_error_is_shown_when_nothing_is_returned(bench, form):
    main = form.format("try, error('No such subject.'); catch failure, disp(failure.message); end")
    (problem,) = run(bench, "octave", {"main.m": main})
    assert (problem.cause, problem.detail.endswith("It printed: No such subject.")) == ("error", True)


def test_a_script_in_a_toolbox_on_the_workers(bench):
    write(bench.folder / "far/setup.m", "if n == 1, clear all, else, i = 7; end")
    bench.app["path"] = [str(bench.folder / "far")]
    fine, wrong = run(bench, "octave", {"main.m": "setup\ny = i^2;"}, params={"i": 3}, sweep={"n": [1, 2]})
    assert (fine, "overwrites the parameter i" in wrong.detail) == ([9], True)


def test_a_wrong_call_is_reported_at_the_callers_line(bench):
    (problem,) = run(bench, "octave", {"main.m": "\ny = helper(1);", "helper.m": "function y = helper()\ny = 1;\nend"})
    assert problem.detail.endswith("main.m line 2)")


@every_engine
def test_nothing_waits_for_a_person(bench, runtime):
    calls = ["pause(Inf)", "keyboard", "ginput(1)", "waitforbuttonpress", "input('n? ')", "waitfor(0, 'tag', 'done')"]
    calls += ["yes_or_no('Go on?')"] if runtime == "octave" else []
    main = "switch n\n" + "".join(f"case {k}\n{call};\n" for k, call in enumerate(calls)) + "end"
    problems = run(bench, runtime, {"main.m": main}, sweep={"n": list(range(len(calls)))})
    assert [problem.cause for problem in problems] == ["error"] * len(calls)
    assert ["but nobody can" in problem.detail for problem in problems] == [True] * len(calls)


def test_a_wait_that_ends_by_itself(bench):
    main = "waitfor([]); waitfor(-5); set(0, 'tag', 'a'); waitfor(0, 'tag', 'a');"
    main += "waitfor(0, 'tag', 'timeout', 1); y = 1;"
    assert run(bench, "octave", {"main.m": main}) == [[1]]


@every_engine
def test_a_load_that_overwrites_a_parameter_fails_at_its_line(bench, runtime):
    main = (
        "other = 1;\nif which_one == 2, x.C = 0; else, x.D = 0; end\nsave('x.mat', '-struct', 'x');\nload x.mat\ny = C;"
    )
    fine, wrong = run(bench, runtime, {"main.m": main}, params={"C": 4}, sweep={"which_one": [1, 2]})
    assert fine == [4]
    assert "overwrites the parameter C before its first use" in wrong.detail
    assert "main.m line 4" in wrong.detail


@every_engine
def test_a_load_that_overwrites_a_functions_argument_fails_at_its_line(bench, runtime):
    main = """function y = main(C, n, unused)
        saved = {struct('D', 0), struct('C', 4), struct('C', 0)}; x = saved{n}; save('x.mat', '-struct', 'x');
        if true, load x.mat, end
        if nargin > 2, disp(unused); end
        y = C;
        end"""
    campaign = {"params": {"C": 4}, "sweep": {"n": [1, 2, 3]}, "args": ["{C}", "{n}"]}
    *fine, wrong = run(bench, runtime, {"main.m": main}, **campaign)
    assert fine == [[4], [4]]
    assert "overwrites the argument C before its first use" in wrong.detail
    assert "main.m line 3" in wrong.detail


def test_a_load_may_fill_an_argument_that_is_empty_or_not_given(bench):
    main = "function y = main(C, D)\nx.C = 1; x.D = 2; save('x.mat', '-struct', 'x');\nload x.mat\ny = [C D];\nend"
    for args in ([], [""]):
        assert run(bench, "octave", {"main.m": main}, args=args) == [[1, 2]]


def test_a_clear_whose_words_stand_on_the_next_line(bench):
    main = "D = 1; clear ... % tidy\n  all\nC = 1;\ny = C + exist('D', 'var');"
    assert run(bench, "octave", {"main.m": main}, params={"C": 7}) == [[7]]


def test_a_clear_that_does_not_run_leaves_a_later_constant_alone(bench):
    main = "first = C;\nif first < 0, clear all, end\nC = 3; y = [first C];"
    assert run(bench, "octave", {"main.m": main}, params={"C": 7}) == [[7, 3]]


@every_engine
@pytest.mark.parametrize("form", ["% Mine.\n{}", "function startup()\n{}\nend\n"])
def test_startup_runs_once_before_each_task(bench, runtime, form):
    files = {
        "main.m": "function y = main()\nglobal GAIN\ny = [GAIN, exist('here', 'file')];\nGAIN = 0;\nend\n",
        "startup.m": form.format("global GAIN\nGAIN = sum([GAIN 10]); fclose(fopen('here', 'w')); cd('/');"),
    }
    assert run(bench, runtime, files, sweep={"n": [1, 2]}) == [[10, 2], [10, 2]]


@pytest.mark.parametrize("runtime", ["octave", "licensed"])
@pytest.mark.parametrize("is_script", [False, True])
def test_no_function_of_the_app_breaks_the_dispatcher(bench, runtime, is_script):
    names = """time load save fileparts strcmp strncmp strrep sprintf fopen fprintf fclose cd pwd getenv setenv cputime
        tic rand rng feval evalin assignin which exist regexp cell2struct fieldnames structfun cellfun isempty numel
        any sscanf path addpath dir mlock fork waitpid isdeployed setdiff reshape size cell char max""".split()
    if runtime == "licensed":  # on which Octave, unlike MATLAB, would find the app's own through a handle
        names.remove("path")
    files = {f"{name}.m": f"function y = {name}(varargin)\ny = 5;\nend\n" for name in names}
    body = "pause(0); y = time() + load() + n;\nif n == 2, error('Mine.'); end\n"
    files["main.m"] = f"clear; n = 0;\n{body}exit\n" if is_script else f"function y = main(n)\n{body}end\n"
    fine, failed = run(bench, runtime, files, sweep={"n": [1, 2]}, args=[] if is_script else ["{n}"])
    assert (fine, failed.detail) == ([11], "Mine. (main.m line 3)")


def test_a_compiled_app_may_have_any_function_that_the_dispatcher_does_not_call(bench):
    files = {"main.m": "function y = main()\ny = time();\nend\n", "time.m": "function t = time()\nt = 5;\nend\n"}
    assert run(bench, "shared", files) == [[5]]
    with pytest.raises(RoostError, match=r"found src/fileparts\.m in their place"):
        run(bench, "shared", {"fileparts.m": "function fileparts()\nend\n"})


@every_engine
def test_the_stated_order_decides(bench, runtime):
    def function(name, value):
        return f"function y = {name}()\ny = {value};\nend\n"

    bench.app |= {"path": ["src/utils", {"folder": "kit", "subfolders": False}, str(bench.folder / "far")]}
    bench.app["ignore"] = ["**/old"]
    outside = {"project/kit/second": -1, "project/kit/third": 3, "project/kit/deep/fourth": -2, "far/third": -3}
    for place, value in {**outside, "far/b/fourth": 4, "far/a/old/fourth": -4, "far/.hidden/fourth": -7}.items():
        write(bench.folder / f"{place}.m", function(place.rpartition("/")[2], value))
    files = {
        "main.m": "function y = main()\ny = [first(), second(), third(), fourth()];\nend\n",
        "backup/first.m": function("first", -5),
        "utils/first.m": function("first", 1),
        "zoo/second.m": function("second", 2),
        "lib/old/second.m": function("second", -6),
    }
    assert run(bench, runtime, files) == [[1, 2, 3, 4]]


@every_engine
def test_a_subfolder_that_hides_the_engines_function_is_named(bench, runtime):
    for root in (bench.matlab.root, Path(bench.variables["runtimes"]["shared"]["root"], "mcr")):
        write(root / "toolbox/matlab/datafun/median.m", "")
    with pytest.raises(RoostError, match=r"engine's own median, .*: src/compat/median\.m"):
        run(bench, runtime, {"compat/median.m": "function y = median(x)\ny = -1;\nend\n"})
