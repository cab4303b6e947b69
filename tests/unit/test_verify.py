from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from plugins.module_utils.results.matfile import read_variables
from plugins.module_utils.results.problems import RejectedError
from plugins.module_utils.results.verify import verify_file
from plugins.module_utils.spec.rules import parse_rules

WRITTEN_BY_MATLAB = Path(scipy.io.matlab.__file__).parent / "tests/data"
MATRIX = np.array([[1.0, 2, 3], [4, 5, 6]])


@pytest.fixture
def verdict(tmp_path):
    def judge(saved, rules=None, reference=None, **tolerances):
        """None if a file that holds `x` passes, else the cause and the detail."""
        if isinstance(saved, bytes):
            (tmp_path / "r.mat").write_bytes(saved)
        else:
            scipy.io.savemat(tmp_path / "r.mat", {"x": saved})
        raw = {"variables": rules and {"x": rules}, "reference": reference and "e.py", **tolerances}
        (tmp_path / "e.py").write_text(reference or "")
        try:
            verify_file(tmp_path / "r.mat", parse_rules(raw, "").filled({}, ""), {}, reference and tmp_path / "e.py")
        except RejectedError as rejection:
            return f"{rejection.problem.cause}: {rejection}"
        return None

    return judge


@pytest.mark.parametrize(
    ("saved", "rules"),
    [
        (MATRIX, {"equals": MATRIX.tolist(), "class": "double", "shape": [2, 3, 1], "finite": True}),
        (scipy.sparse.csc_matrix(MATRIX), {"equals": MATRIX.tolist(), "class": "double"}),
        (scipy.sparse.identity(300_000, format="csc"), {"shape": [300_000, 300_000], "finite": True}),
        (np.array([1, np.nan, np.inf]), {"equals": [1, float("nan"), float("inf")], "finite": False}),
        (np.array([True, False]), {"equals": [True, False], "class": "logical"}),
        (np.int16(7), {"equals": 7, "class": "int16"}),
        (np.zeros((0, 3)), {"equals": []}),
        ("zażółć", {"equals": "zażółć", "class": "char", "shape": [1, 6]}),
        ("", {"equals": ""}),
        ({"field": 1.0}, {"class": "struct", "shape": [1, 1]}),
    ],
)
def test_right_results_pass(verdict, saved, rules):
    assert verdict(saved, rules) is None


@pytest.mark.parametrize(
    ("saved", "rules", "detail"),
    [
        (MATRIX, {"equals": [[1, 0, 3], [0, 5, 6]]}, "x(2,1): expected 0, found 4 (wrong entries: 2 of 6)"),
        (MATRIX.T, {"equals": MATRIX.tolist()}, "size of x: expected 2x3, found 3x2"),
        (MATRIX, {"equals": 1}, "size of x: expected 1x1, found 2x3"),
        (np.nextafter(1, 2), {"equals": 1}, "x: expected 1, found 1.0000000000000002"),
        (np.nan, {"equals": 1}, "x: expected 1, found nan"),
        (1 + 2j, {"equals": 1}, "x: expected 1, found (1+2j)"),
        (np.inf, {"finite": True}, "x: expected a finite number, found inf"),
        (scipy.sparse.csc_matrix([[0, np.inf]]), {"finite": True}, "nonzeros(x): expected a finite number, found inf"),
        (np.float32(1), {"class": "double"}, "class of x: expected double, found single"),
        ("64", {"equals": 64}, "x: expected numbers, found a char"),
        (64.0, {"equals": "64"}, "class of x: expected char, found double"),
        ("a", {"equals": "b"}, "x: expected 'b', found 'a'"),
    ],
)
def test_wrong_results_are_described(verdict, saved, rules, detail):
    assert verdict(saved, rules) == f"wrong_result: {detail}"


def test_tolerances(verdict):
    assert verdict(1.001, {"equals": 1}, rtol="1e-2") is None
    assert verdict(0.001, {"equals": 0}, atol=0.01) is None
    assert verdict(0.001, {"equals": 0}, rtol=0.01) == "wrong_result: x: expected 0, found 0.001"


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("def expected(params):\n print('chat')\n return {'x': 1}", None),
        ("def expected(params): return {'y': 1}", "wrong_result: expected a variable y, found x"),
        ("def expected(params)\n", "broken_check: e.py, line 1: SyntaxError: expected ':'"),
        ("def expected(params):\n params['n']", "broken_check: e.py, line 2: KeyError: 'n'"),
        ("raise SystemExit(0)", "broken_check: e.py, line 1: SystemExit: 0"),
        ("def expected(params): return {}", "broken_check: e.py must define expected(params), returning a dict"),
        ("def expected(params): return {'x': None}", "broken_check: the value expected for x is neither"),
    ],
)
def test_references(verdict, capsys, reference, expected):
    found = verdict(1.0, reference=reference)
    assert found is None if expected is None else found.startswith(expected)
    assert capsys.readouterr().out == ""


def test_a_file_cut_anywhere_is_rejected(verdict):
    whole = (WRITTEN_BY_MATLAB / "testmatrix_7.4_GLNX86.mat").read_bytes()
    assert verdict(whole) is None
    # Past that point only the compressed stream's own checksum is missing.
    assert all(verdict(whole[:size]).startswith("unreadable_output") for size in range(len(whole) - 8))


def test_format_7_3_is_named(verdict):
    assert "format v7.3" in verdict((WRITTEN_BY_MATLAB / "testhdf5_7.4_GLNX86.mat").read_bytes())


@pytest.mark.parametrize("version", ["4.2c_SOL2", "6.1_SOL2", "6.5.1_GLNX86", "7.4_GLNX86"])
def test_matlabs_own_files_keep_their_class_and_imaginary_part(version):
    (matrix,) = read_variables(WRITTEN_BY_MATLAB / f"testmatrix_{version}.mat", []).values()
    assert (matrix.matlab_class, matrix.value.dtype, matrix.value.shape) == ("double", np.float64, (3, 5))
    (circle,) = read_variables(WRITTEN_BY_MATLAB / f"testcomplex_{version}.mat", []).values()
    assert np.allclose(circle.value, np.exp(1j * np.pi / 4 * np.arange(9)))
