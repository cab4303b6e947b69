"""Users' references and checks, and the process that they run in."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io

from plugins.module_utils.disk import locked
from plugins.module_utils.spec.rules import Rules
from plugins.module_utils.verify.checker import Check, Checker
from tests.support import ROOT, wait_for
from tests.verifying import MATRIX, cell, strings


def check(body):
    return f"import os, time, numpy as np\ndef check(params, variables, folder):\n    {body}\n"


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def expected(params): return {'x': params['N']}", None),
        ("def expected(params): return {'y': 1}", "wrong_result: expected a variable y, found x"),
        ("def expected(params)\n", "broken_check: e.py, line 1: SyntaxError: expected ':'"),
        ("def expected(params):\n params['m']", "broken_check: e.py, line 2: KeyError: 'm'"),
        ("def expected(params):\n raise ValueError('no')", "broken_check: e.py, line 2: ValueError: no"),
        ("raise SystemExit(0)", "broken_check: e.py, line 1: SystemExit: 0"),
        ("def other(params): pass", "broken_check: e.py must define expected(params)"),
        ("def expected(params): return {}", "broken_check: e.py must define expected(params), returning a dict"),
        ("def expected(params): return {'x': None}", "broken_check: e.py: expected a variable's name and value"),
        ("def expected(params): return {'x': object()}", "broken_check: the value expected for x is no text"),
        ("import os\nos._exit(3)", "broken_check: e.py crashed (exit status 3)"),
    ],
)
def test_references(bench, code, expected):
    found = bench.write(x=1.0).verdict({"n": 1}, reference=bench.store("e.py", code))
    assert found is None if expected is None else found.startswith(expected)


def test_a_reference_that_is_no_mat_file_is_not_the_results_fault(bench):
    verdict = bench.write(x=1.0).verdict(reference=bench.store("e.mat", ""))
    assert verdict == "broken_check: the reference e.mat: cannot be read as a MAT-file: it is empty"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("assert (params['n'], params['N'], params.get('NAME'), 'naME' in params) == (1, 2, 'a', True)", None),
        ("assert variables.get('y') is None and list(variables) == ['x'] and (folder / 'r.mat').exists()", None),
        ("return variables['x'] == 1", None),
        ("return variables['x'] == 2", "wrong_result: c.py: check returned False"),
        ("assert variables['x'] > 1", "wrong_result: c.py, line 3: AssertionError: assert variables['x'] > 1"),
        ("np.testing.assert_equal(1, 2)", "wrong_result: c.py, line 3: AssertionError: Items are not equal"),
        ("raise RuntimeError('too low')", "wrong_result: c.py, line 3: RuntimeError: too low"),
        ("float('a')", "wrong_result: c.py, line 3: ValueError"),
        ("variables['y']", "wrong_result: c.py, line 3: expected a variable y, found x"),
        ("raise Mistyped('a')", "broken_check: c.py, line 3: NameError"),
        ("import absent_package", "broken_check: c.py, line 3: ModuleNotFoundError"),
        ("params['m']", "broken_check: c.py, line 3: KeyError: 'm'"),
        ("yield", "broken_check: c.py: expected check to return nothing or raise"),
        ("pass\nassert False", "broken_check: c.py, line 4: AssertionError"),
        ("pass\ndef check(params): pass", "broken_check: c.py: TypeError"),
        ("os.kill(os.getpid(), 9)", "broken_check: c.py crashed (Killed)"),
    ],
)
def test_checks(bench, body, expected):
    found = bench.write(x=1.0).verdict({"n": 1, "N": 2, "name": "a"}, check=bench.store("c.py", check(body)))
    assert found is None if expected is None else found.startswith(expected)
    assert bench.verdict() is None


def test_a_check_gets_plain_values_and_loads_only_those(bench):
    bench.write(s={"m": MATRIX, "c": cell("a", strings([["b"]]))}, large=np.zeros((512, 512)))
    body = "s = variables['s']; raise ValueError(s['m'][1, 0].item(), s['c'].tolist(), 'large' in variables)"
    verdict = bench.verdict(check=bench.store("c.py", check(body)), max_size="1MB")
    assert verdict == "wrong_result: c.py, line 3: ValueError: (4.0, [['a', 'b']], True)"


def test_a_check_alone_may_judge_any_file_or_folder(bench):
    name = bench.store("c.py", check("assert not variables and variables.path.name == params['name']"))
    (bench.folder / "log.txt").write_text("done")
    (bench.folder / "plots").mkdir()
    for output in ("log.txt", "plots"):
        bench.output = bench.folder / output
        assert bench.verify({"name": output}, check=name).checked[0]["rules"] == ["check"]
    bench.output = (bench.folder / "log.txt").rename(bench.folder / "log.mat")
    assert bench.verdict({"name": "log.mat"}, check=name).startswith("unreadable_output")


def test_nothing_that_user_code_prints_gets_out(bench, capfd):
    name = bench.store("c.py", check("print('a', flush=True); os.write(1, b'b'); os.system('echo c; echo d >&2')"))
    assert bench.write(x=1.0).verdict(check=name) is None
    assert capfd.readouterr() == ("", "")


def test_a_hanging_file_is_tried_only_twice(bench):
    name = bench.store("c.py", check("os.system(f'echo $$ >> {folder}/tried; exec sleep 600')"))
    bench.write(x=1.0)
    verdicts = [bench.verdict(check=name, timeout="1s") for _task in range(50)]
    assert all(verdict.startswith("broken_check: c.py did not finish in 1s (timeout)") for verdict in verdicts)
    tried = (bench.folder / "tried").read_text().split()
    assert len(tried) == 2
    wait_for(lambda: all(map(has_ended, tried)))
    assert bench.verdict(check=bench.store("c.py", check("pass"))) is None


def test_a_crash_of_the_reader_is_the_files_fault(bench, monkeypatch):
    name = bench.store("c.py", check("variables['x']"))
    with monkeypatch.context() as patch:
        patch.setattr("scipy.io.loadmat", lambda stream: os.kill(os.getpid(), signal.SIGKILL))
        assert bench.write(x="text").verdict(check=name) == "unreadable_output: the reader crashed (Killed)"
    assert bench.verdict(check=name) is None


def test_one_child_serves_every_file_and_keeps_no_lock(bench):
    name = bench.write(x=1.0).store("c.py", check("raise ValueError(os.getpid())"))
    with locked(bench.folder / "lock"):
        first = bench.verdict(check=name)
    take = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'a'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    subprocess.run([sys.executable, "-c", take, bench.folder / "lock"], check=True)
    assert bench.verdict(check=name) == first


def test_the_child_dies_with_its_parent(tmp_path):
    (tmp_path / "c.py").write_text(check("(folder / 'pid').symlink_to(str(os.getpid())); time.sleep(600)"))
    code = """
import sys
from plugins.module_utils.verify.checker import Check, Checker, Rules
folder = sys.argv[1]
list(Checker().answers([Check(folder, Rules(check="c.py"), {}, {"c.py": f"{folder}/c.py"}, folder)]))
"""
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], cwd=ROOT) as parent:
        wait_for((tmp_path / "pid").is_symlink)
        parent.kill()
    assert wait_for(lambda: has_ended((tmp_path / "pid").readlink()))


def _many(bench, monkeypatch, reference, **rules):
    """128 results, on a host of many cores. The reference notes each process that loads it."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))
    folder = bench.folder
    notes = f"import os, time\nprint(os.getpid(), file=open({str(folder / 'pids')!r}, 'a'), flush=True)\n"
    files = {"e.py": str(folder / "e.py")}
    (folder / "e.py").write_text(notes + reference)
    for n in range(128):
        scipy.io.savemat(folder / f"{n}.mat", {"x": float(n)})
    given = Rules(reference="e.py", collect=["x"], **rules)
    return [Check(str(folder / f"{n}.mat"), given, {"n": n}, files, str(folder)) for n in range(128)]


@pytest.mark.parametrize(("large", "with_check", "processes"), [(False, False, 4), (True, False, 1), (False, True, 1)])
def test_only_small_files_without_a_check_are_shared_among_processes(bench, monkeypatch, large, with_check, processes):
    code = "def expected(params): return {'x': params['n']}\ndef check(*given): pass"
    checks = _many(bench, monkeypatch, code, check="e.py" if with_check else None)
    if large:
        scipy.io.savemat(checks[70].path, {"x": 70.0, "more": np.ones(100_000)})
    with Checker() as checker:
        assert [answer["collected"]["x"] for answer in checker.answers(checks)] == list(range(128))
    pids = (bench.folder / "pids").read_text().split()
    assert len(pids) == processes
    assert all(map(has_ended, pids))


def test_among_several_processes_a_crash_or_a_hang_costs_only_its_own_file(bench, monkeypatch):
    code = """def expected(params):
    if params['n'] == 5: os._exit(3)
    if params['n'] == 6: time.sleep(600)
    return {'x': params['n'] + (params['n'] == 7)}"""
    with Checker() as checker:
        answers = list(checker.answers(_many(bench, monkeypatch, code, timeout=3)))
    assert [answer.detail for answer in answers[5:8]] == [
        "e.py crashed (exit status 3)",
        "e.py did not finish in 3s (timeout)",
        "x: expected 8, found 7",
    ]
    assert [answer["collected"]["x"] for answer in answers[:5] + answers[8:]] == [*range(5), *range(8, 128)]
