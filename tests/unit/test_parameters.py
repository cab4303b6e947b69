"""What a script or function does to a parameter before its first use."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.apps.contents import read_app
from plugins.module_utils.apps.matlab_code.outline import SCRIPT, is_script, outline
from plugins.module_utils.errors import RoostError
from plugins.module_utils.store.manifest import FileManifest
from plugins.module_utils.tasks.inputs import expand
from plugins.module_utils.tasks.parameters import replaced_constants, were_lost
from tests.doubles.trees import write


@pytest.fixture
def look(campaign, tmp_path):
    """The constants that are replaced, and for each task whether the unedited script would have lost its value."""

    def look(code, others=(), **settings):
        for name, text in {"f.m": code, **dict(others)}.items():
            write(tmp_path / "src" / name, text)
        study, manifest = campaign(**{"sweep": {"C": [1, 10]}, **settings}), FileManifest({}, folder=tmp_path)
        tasks, entry = list(expand(study, manifest).tasks()), read_app(study.app, manifest).analysis.entry
        replaced = replaced_constants(study, entry, [task.params for task in tasks])
        return replaced, [were_lost(study, entry, task.variables) for task in tasks]

    return look


@pytest.mark.parametrize(
    "line",
    [
        "C = rand();",
        "C = D;",
        "if D > 1, C = 2; end",
        "switch D, case 0, y = C; otherwise, C = 2; end",
        "for C = 1:3, end",
        "[D, C] = size(D);",
        "C(2) = 5;",
        "C.field = D;",
        "try, D = 2; catch C, end",
        "D = 2; C = input('C?');",
        "disp(C); if D, y = C; else, C = 2; end",
        "if ~exist('C', 'var'), C = 2; end, C = D;",
    ],
)
def test_any_other_overwriting_stops_the_run(look, line):
    sweep = {"C": [{"field": 1}]} if "field" in line else {"C": [1]}
    with pytest.raises(RoostError, match=r"parameter C\S*, found that src/f\.m line 2 overwrites"):
        look(f"D = 1;\n{line}\ny = C;\n", sweep=sweep)


_ONLY_SHOWN = [
    "disp(C);",
    "C",
    "fprintf('C is %g\\n', C);",
    "disp(['C is ' num2str(2 * C(1))]);",
    "assert(C > 0);",
    "if C < 0, error('No.'); end",
]
_PERHAPS_READ = [
    "if D, z = C; end",
    "if D, z = C; elseif E, z = -C; end",
    "if D, z = 1; elseif C > 1, z = 2; end",
    "if D, z = C; error('No.'); end",
    "switch D, case 1, z = C; otherwise, z = 0; end",
    "try, z = 1; catch, z = C; end",
    "for k = 1:2, if D, z = C; end, end",
    "if D, reads; end",
    "if isempty(C), C = 2; end",
    "if ~exist('C', 'var'), C = 2; end, disp(C)",
]


@pytest.mark.parametrize("first", [*_ONLY_SHOWN, *_PERHAPS_READ])
@pytest.mark.parametrize("line", ["C = 1;", "C = rand();"])
def test_a_read_that_only_shows_or_may_not_happen_is_no_use(look, first, line):
    with pytest.raises(RoostError, match=r"parameter C, found that src/f\.m line 2 overwrites"):
        look(f"{first}\n{line}\ny = C;", {"reads.m": "z = C;"})


@pytest.mark.parametrize("first", _ONLY_SHOWN)
def test_a_function_that_shows_its_argument_and_overwrites_it(look, first):
    with pytest.raises(RoostError, match=r"parameter C, found that src/f\.m line 3 overwrites"):
        look(f"function y = f(C)\n{first}\nC = 1;\ny = C;", args=["{C}"])
    assert look(f"function y = f(C)\n{first}\ny = C;\nC = 1;", args=["{C}"])[0] == []


def test_showing_a_struct_is_no_use_of_its_fields(look):
    sweep = {"cfg": [{"C": 2}]}
    assert look("disp(cfg); cfg.D = 1; if ~isfield(cfg, 'C'), cfg.C = 1; end", sweep=sweep) == ([], [False])
    with pytest.raises(RoostError, match=r"parameter cfg\.C, found that src/f\.m line 2 overwrites"):
        look("disp(cfg)\ncfg.C = 1; y = cfg.C;", sweep=sweep)


@pytest.mark.parametrize(
    "code",
    [
        "if isempty(C), C = 1; end\ny = C;",
        "if C < 0, C = 0; elseif C > 5, disp('Large.'); C = 5; end\ny = C;",
        "if C > 1, y = 1; else, y = 2; end\nC = 1;",
        "disp(C); y = C; C = 1;",
        "disp(model(C)); C = 1;",
        "y = 0; y += C; C = 1;",
        "y = [0 0]; y(2) += C; C = 1;",
        "if D, y = C; C = 1; end",
        "if D, y = C; else, y = -C; end\nC = 1;",
        "if D, reads; else, reads; end\nC = 1;",
        "if D, y = C; sets; sets; end",
        "switch D, case 1, y = C; case 2, if E, y = C; else, y = -C; end, otherwise, error('No.'); end\nC = 1;",
        "for k = 1:2, y(k) = C; end\nfor C = 1:2, end",
        "try, y = C; catch, end\nC = 1;",
        "C = C * 2; y = C;",
        pytest.param("y = [\n" + "1 2;\n" * 30 + "1 C;\n1 2];\nC = 1;", id="a long matrix"),
        "y = C; C = rand();",
        "if ~exist('C', 'var'), C = rand(); end\ny = C;",
        "if ~ismember('C', who), C = rand(); end\ny = C;",
        "if exist('C', 'var'), return, end\nC = 1;",
        "if D, y = 1; elseif C > 1, y = 2; else, C = 3; end",
        "for k = 1:2, if k == 1, y = C; else, C = 3; end, end",
        "clear tmp; y = C;",
        "clearvars -except C\ny = C;",
        "% C = 1\ns.C = rand(); t = 'C = 2'; f = @(C) C; y = C;",
        "y = C;\nfunction g()\nC = rand();\nend",
    ],
)
def test_what_leaves_a_parameter_alone(look, code):
    assert look(code, {"reads.m": "y = C;", "sets.m": "C = 1;"}) == ([], [False, False])


@pytest.mark.parametrize(
    ("code", "replaced", "lost"),
    [
        ("clear all\ny = C;", [], [True, True]),
        ("clearvars; C = 1; % edit me\ny = C;", ["C (src/f.m line 1)"], [False, True]),
        ("%{\nC = 2\n%}\nC = -[1, 2e3] * pi\ny = C;", ["C (src/f.m line 4)"], [True, True]),
        ("setup\ny = C;", ["C (src/lib/setup.m line 2)"], [True, False]),
        ("run('lib/setup.m'); y = C;", ["C (src/lib/setup.m line 2)"], [True, False]),
        ("run(fullfile(top, 'lib', 'setup.m')); y = C;", ["C (src/lib/setup.m line 2)"], [True, False]),
        ("run([top filesep 'setup.m']); y = C;", ["C (src/lib/setup.m line 2)"], [True, False]),
        ("eval('setup;'); y = C;", ["C (src/lib/setup.m line 2)"], [True, False]),
        ("feval('setup'); y = C;", ["C (src/lib/setup.m line 2)"], [True, False]),
        ("1;\nfunction g()\nendfunction\nC = sin(pi / 4); y = C;", ["C (src/f.m line 4)"], [True, True]),
        ("if ~exist('C', 'var'), C = 2; end\nC = 5; y = C;", ["C (src/f.m line 2)"], [True, True]),
        ("setup = 3; setup\ny = C;", [], [False, False]),
        ("clear ... % all of it\n  all\nC = 1;\ny = C;", ["C (src/f.m line 3)"], [False, True]),
        ("clearvars...\r\n ...\r\n-except D\r\ny = C;", [], [True, True]),
        ("D = 1; clear ...\n D C\ny = C;", [], [True, True]),
        ("% So; clear ...\nC = 1; y = C;", ["C (src/f.m line 2)"], [False, True]),
        ("clear all # tidy\ny = C;", [], [True, True]),
        ("disp(C); builtin('clear', '*');\ny = C;", [], [True, True]),
    ],
)
def test_only_results_that_lost_their_value_are_outdated(look, code, replaced, lost):
    assert look(code, {"lib/setup.m": "clear\nC = 10.0;"}) == (replaced, lost)


def test_a_path_chooses_among_scripts_of_one_name(look):
    others = {"a/setup.m": "C = 1;", "b/setup.m": "\nC = 2;"}
    assert look("run ../b/setup.m\ny = C;", others)[0] == ["C (src/b/setup.m line 2)"]


def test_a_script_that_a_function_runs_cannot_get_the_parameter(look):
    with pytest.raises(RoostError, match=r"src/setup\.m line 1 overwrites"):
        look("y = model();", {"model.m": "function y = model()\nsetup\ny = C;", "setup.m": "C = 1;"})


def test_a_template_takes_the_place_of_the_apps_file(look, tmp_path):
    write(tmp_path / "setup.j2", "C = {{ C }};")
    assert look("setup\ny = C;", {"setup.m": "C = rand();"}, templates={"setup.m": "setup.j2"}) == ([], [False] * 2)


def test_a_function_that_overwrites_its_argument(look):
    code = "function y = f(D, C)\nclc\n{}\ny = C;\n"
    assert look(code.format("if nargin < 2, C = 1; end"), args=[2, "{C}"])[0] == []
    assert look(code.format("D = 1;"), args=[2, "{C}"])[0] == []
    for harmless in ("if nargin > 1, D = C; end, C = D;", "clear D tmp", "clearvars -except C", "clear global"):
        assert look(code.format(harmless), args=[2, "{C}"])[0] == []
    for line in ("C = 1;", "clear all", "clear('C');", "clearvars -except D"):
        with pytest.raises(RoostError, match=r"parameter C, found that src/f\.m line 3"):
            look(code.format(line), args=[2, "{C}"])


@pytest.mark.parametrize("line", ["more off", "if nargin < 1, D = 1; end", "if ~exist('out', 'dir'), mkdir out, end"])
def test_no_harmless_line_hides_that(look, line):
    with pytest.raises(RoostError, match=r"src/f\.m line 3"):
        look(f"function y = f(C)\n{line}\nC = 1;\ny = C;", args=["{C}"])


@pytest.mark.parametrize("body", ["C = 1; y = C;", "clear all; y = C;"])
def test_a_function_that_wraps_a_script(look, body):
    with pytest.raises(RoostError, match=r"src/body\.m line 1"):
        look("function y = f(C)\nbody\nend", {"body.m": body}, args=["{C}"])
    assert look("function y = f(C)\nif nargin < 1, body; end\nend", args=["{C}"])[0] == []


def test_a_function_that_sets_a_swept_name_which_it_is_not_given(look):
    code = "function y = f(n)\nC = 1; % edit me\ny = C;\nend"
    with pytest.raises(RoostError, match=r"src/f\.m line 2 sets its own"):
        look(code)
    assert look(code, args=["{C}"])[0] == []


_TWICE = {f"{folder}/helper.m": f"function y = helper()\ny = '{folder}';" for folder in ("backup", "utils")}


@pytest.mark.parametrize("code", ["helper = helper();", "y = apply('helper');", "y = quadv('helper', 0, 1);"])
def test_calls_that_are_easily_missed(look, code):
    with pytest.raises(RoostError, match="expected one file for helper"):
        look(code, {**_TWICE, "apply.m": "function y = apply(name)\ny = feval(name);"})


def test_a_parameter_that_names_a_function_counts_as_a_call(look):
    others = {**_TWICE, "fit.m": "function y = fit()\ny = helper();", "plain.m": "function y = plain()\ny = 1;"}
    assert look("y = feval(model);", others, sweep={"model": ["plain"]})[0] == []
    assert look("y = model;", sweep={"model": ["fit"]})[0] == []
    for name, caller in (("fit", r"src/fit\.m line 2"), ("helper", "its name in a parameter")):
        with pytest.raises(RoostError, match=f"one file for helper, which is called by {caller}"):
            look("y = feval(model);", sweep={"model": ["plain", name]})


_PIECES = ["function ", "y = f(x)", "end", "%", "%{", "%}", "#", "\n", "\r\n", "'", '"', "...", "clear ", "é", "(", ";"]


@given(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join))
def test_any_text_can_be_read(text):
    found = outline(text.encode())
    assert all(name.isascii() or "é" in name for name in found.calls)
    if "function" not in text:
        assert is_script(text.encode()) == (found.kind == SCRIPT)
