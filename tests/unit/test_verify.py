"""The rules."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csc_array, eye_array

from plugins.module_utils.errors import RoostError
from plugins.module_utils.spec.rules import parse_rules
from plugins.module_utils.store.manifest import FileManifest
from plugins.module_utils.store.results import fingerprints
from plugins.module_utils.tasks.specs import rule_files_of
from tests.planning import expand, parse_campaign
from tests.verifying import MATRIX, VERSIONS, cell, save, strings

NAN, INF = float("nan"), float("inf")
HUGE_SPARSE = eye_array(300_000, format="csc")
TABLE = pd.DataFrame({"id": [1.0, 2], "name": pd.Series(["a", "ż"], dtype="str")})
RUNS = np.array([[(1.0,), (2.0,)]], dtype=[("p", object)])


@pytest.mark.parametrize(
    ("saved", "rules"),
    [
        (MATRIX, {"equals": MATRIX.tolist(), "class": "double", "shape": [2, 3, 1], "finite": True}),
        (MATRIX, {"min": 1, "max": "6e0"}),
        (csc_array(MATRIX), {"equals": MATRIX.tolist(), "class": "double", "min": 1}),
        (HUGE_SPARSE, {"shape": [300_000, 300_000], "finite": True, "min": 0, "max": 1}),
        (np.array([1, NAN, INF]), {"equals": [1, NAN, INF], "finite": False}),
        (np.array([True, False]), {"equals": [True, False], "class": "logical"}),
        (np.int16(7), {"equals": 7}),
        (np.uint64(2**64 - 1), {"equals": str(2**64 - 1)}),
        (np.float32(0.1), {"equals": 0.1, "class": "single", "max": 0.1}),
        (np.zeros((0, 3)), {"equals": [], "min": 1}),
        ("zażółć", {"equals": "zażółć", "class": "char", "shape": [1, 6]}),
        ("", {"equals": ""}),
        (np.array(["ab", "c "]), {"equals": ["ab", "c"], "shape": [2, 2]}),
        (strings([["a", NAN], ["c", "d"]]), {"equals": [["a", None], ["c", "d"]], "class": "string"}),
        (cell("a", MATRIX, cell(1.0)), {"equals": ["a", MATRIX.tolist(), [1]], "class": "cell", "max": 6}),
        (cell(1.0, "b", "c", 4.0, shape=(2, 2)), {"equals": [[1, "b"], ["c", 4]]}),
        ({"p": 0.5, "in": {"t": "a"}}, {"equals": {"in": {"t": "a"}, "p": 0.5}, "class": "struct", "finite": True}),
        (RUNS, {"equals": [{"p": 1}, {"p": 2}], "shape": [1, 2]}),
        (TABLE, {"equals": {"id": [1, 2], "name": ["a", "ż"]}, "class": "table", "shape": [2, 2]}),
        (np.array([["2024-02-29T12:00"]], "datetime64[ms]"), {"equals": "2024-02-29T12:00", "class": "datetime"}),
        (np.array([[90]], "timedelta64[s]"), {"equals": 90, "class": "duration", "max": 90}),
    ],
)
def test_right_results_pass(bench, saved, rules):
    assert bench.write(x=saved).verdict(variables={"x": rules}) is None


@pytest.mark.parametrize(
    ("saved", "rules", "detail"),
    [
        (MATRIX, {"equals": [[1, 0, 3], [0, 5, 6]]}, "x(2,1): expected 0, found 4 (wrong entries: 2 of 6)"),
        (MATRIX, {"equals": 1}, "size of x: expected 1x1, found 2x3"),
        (MATRIX, {"equals": []}, "size of x: expected 0x0, found 2x3"),
        (MATRIX, {"max": 4.5}, "x(2,2): expected at most 4.5, found 5 (wrong entries: 2 of 6)"),
        (NAN, {"min": 0}, "x: expected at least 0, found NaN"),
        (1j, {"min": 0}, "x: expected real numbers, found complex ones"),
        (np.int64(2**53 + 1), {"max": 2.0**53}, "x: expected at most 9007199254740992, found 9007199254740993"),
        (1 + 2j, {"equals": 1}, "x: expected 1, found 1+2i"),
        (-INF, {"finite": True}, "x: expected a finite number, found -Inf"),
        ({"a": cell(1.0, NAN)}, {"finite": True}, "x.a{1,2}: expected a finite number, found NaN"),
        ("text", {"finite": True}, "x: expected numbers, found a 1x4 char"),
        (
            csc_array([[0, INF]]),
            {"finite": True},
            "x(1,2): expected a finite number, found Inf (wrong entries: 1 of 2)",
        ),
        (csc_array([[2.0, 0, 0.5]]), {"min": 1}, "x(1,2): expected at least 1, found 0 (wrong entries: 2 of 3)"),
        (np.float32(1), {"class": "double"}, "class of x: expected double, found single"),
        ("64", {"equals": 64}, "class of x: expected double, found char"),
        (64.0, {"equals": "64"}, "class of x: expected char, found double"),
        ("a", {"equals": "bc"}, "x: expected 'bc', found 'a'"),
        (strings([["a", "b"]]), {"equals": ["a", "c"]}, "x(1,2): expected 'c', found 'b' (wrong entries: 1 of 2)"),
        (cell("a", 1.0), {"equals": ["b", 2]}, "x{1,1}: expected 'b', found 'a' (wrong elements of x: 2 of 2)"),
        (cell("a", "b", shape=(2, 1)), {"equals": ["a", "b"]}, "size of x: expected 1x2, found 2x1"),
        (MATRIX, {"equals": [[1], [2, 3]]}, "class of x: expected cell, found double"),
        ({"p": 1.0, "q": 2.0}, {"equals": {"p": 1}}, "fields of x: expected p, found p, q"),
        (RUNS, {"equals": [{"p": 1}, {"p": 3}]}, "x(1,2).p: expected 3, found 2 (wrong elements of x: 1 of 2)"),
        (TABLE, {"equals": {"id": [1, 3], "name": []}}, "x.id(2,1): expected 3, found 2 (wrong entries: 1 of 2)"),
    ],
)
def test_wrong_results_are_described(bench, saved, rules, detail):
    assert bench.write(x=saved).verdict(variables={"x": rules}) == f"wrong_result: {detail}"


RIGHT = {"n": 3.0, "a": np.arange(9.0).reshape(3, 3), "z": np.array([[1 + 2j, 3]])}
REFERENCE = """
def expected(params):
    n = params["n"]
    return {"n": n, "a": [[n * row + column for column in range(n)] for row in range(n)], "z": [1 + 2j, 3]}
"""


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("reference", [("e.py", REFERENCE), ("e.mat", RIGHT)], ids=["function", "file"])
def test_a_reference_alone_rejects_each_near_miss(bench, version, reference):
    def verdict(**changes):
        saved = {name: value for name, value in {**RIGHT, **changes}.items() if value is not None}
        return bench.write(version, **saved).verdict({"n": 3}, reference=bench.store(*reference))

    def with_entry(entry):
        return np.where(RIGHT["a"] == 5, entry, RIGHT["a"])

    assert verdict() is None
    assert [
        verdict(a=with_entry(np.nextafter(5, 6))),
        verdict(a=RIGHT["a"].T),
        verdict(z=RIGHT["z"].T),
        verdict(a=with_entry(NAN)),
        verdict(z=RIGHT["z"].real),
        verdict(a=RIGHT["a"].astype("f4")),
        verdict(n=None, a=None),
        verdict(n=4.0, a=np.arange(16.0).reshape(4, 4)),
    ] == [
        "wrong_result: a(2,3): expected 5, found 5.000000000000001 (wrong entries: 1 of 9)",
        "wrong_result: a(2,1): expected 3, found 1 (wrong entries: 6 of 9)",
        "wrong_result: size of z: expected 1x2, found 2x1",
        "wrong_result: a(2,3): expected 5, found NaN (wrong entries: 1 of 9)",
        "wrong_result: z(1,1): expected 1+2i, found 1 (wrong entries: 1 of 2)",
        "wrong_result: class of a: expected double, found single",
        "wrong_result: expected a variable n, found z",
        "wrong_result: n: expected 3, found 4",
    ]
    bench.output.write_bytes(bench.output.read_bytes()[:128])
    assert bench.verdict({"n": 3}, reference=reference[0]).startswith("unreadable_output")


@pytest.mark.parametrize(
    ("saved", "expected", "tolerances", "passes"),
    [
        (1.001, "1", {"rtol": "1e-2"}, True),
        (0.001, "0", {"atol": 0.01}, True),
        (0.001, "0", {"rtol": 0.01}, False),
        (1.0, "np.inf", {"rtol": 0.5}, False),
        (NAN, "np.nan", {"rtol": 0.5}, True),
        (1.0, "np.nan", {"atol": 9}, False),
        (complex(NAN, 1), "complex(np.nan, 2)", {}, False),
        (np.uint8(1), "2", {"atol": 1}, True),
        (np.int64(2**53 + 1), "2**53", {}, False),
        (np.int64(2**62 + 2), "2**62", {"atol": 1}, False),
        (2.0**53, "2**53 + 1", {}, False),
        (np.array([2**64 - 1, 1], "u8"), "[2**64 - 2, 1]", {}, False),
        (np.array([2**64 - 1, 1], "u8"), "[2**64 - 1, 1]", {}, True),
        (np.float32(1), "np.float32(1)", {}, True),
        (1.0, "np.float32(1)", {}, False),
        (HUGE_SPARSE, "sparse.eye_array(300_000)", {}, True),
        (HUGE_SPARSE, "sparse.eye_array(300_000, k=1)", {}, False),
        (np.eye(2), "sparse.eye_array(2)", {}, True),
        (TABLE, "pd.DataFrame({'id': [1, 2], 'name': ['a', 'ż']})", {}, True),
        (TABLE, "pd.DataFrame({'id': [1, 2], 'name': ['a', 'z']})", {}, False),
    ],
)
def test_exactness_and_tolerances(bench, saved, expected, tolerances, passes):
    code = (
        f"import numpy as np, pandas as pd\nfrom scipy import sparse\ndef expected(params): return dict(x={expected})"
    )
    verdict = bench.write(x=saved).verdict(reference=bench.store("e.py", code), **tolerances)
    assert verdict is None if passes else verdict.startswith("wrong_result")


def test_a_long_array_is_counted_to_its_end(bench):
    expected = np.random.default_rng(1).random((400, 500))
    found = expected.copy()
    found[[7, 399], [300, 499]] = 2
    verdict = bench.write("scipy", x=found).verdict(reference=bench.store("e.mat", {"x": expected}))
    assert verdict == f"wrong_result: x(8,301): expected {expected[7, 300]}, found 2 (wrong entries: 2 of 200,000)"


def test_paths_and_placeholders(bench):
    bench.write(stats={"p": 0.03, "runs": RUNS}, t=TABLE, names=cell("a", "bc"), m=MATRIX)
    rules = {
        "stats.p": {"min": "1e-9", "max": "{alpha}"},
        "stats.runs(2).p": {"equals": 2},
        "t.id": {"equals": [1, 2]},
        "names{2}": {"equals": "{who}c"},
        "m(2,1)": {"equals": 4},
        "m(3)": {"equals": 2},
    }
    bench.store("expected/b.mat", {"m": MATRIX})
    checked = bench.verify({"alpha": 0.05, "who": "b"}, variables=rules, reference="expected/{who}.mat").checked
    assert [item["variable"] for item in checked] == [*rules, "m"]
    assert checked[0] == {"variable": "stats.p", "entries": 1, "rules": ["min", "max"]}
    assert [bench.verdict(variables={path: None}) for path in ("stats.q", "stats.runs.p", "m(3,1)", "m{1}")] == [
        "wrong_result: stats: expected a field q, found p, runs",
        "wrong_result: stats.runs: expected one struct or table with a field p, found a 1x2 struct",
        "wrong_result: m: expected an element m(3,1), found a 2x3 double",
        "wrong_result: m: expected an element m{1}, found a 2x3 double",
    ]


@pytest.mark.parametrize("version", VERSIONS)
def test_collect_gives_plain_scalars_and_never_rejects(bench, version):
    saved = {"f": np.float32(0.1), "i": np.int64(2**60 + 1), "b": True, "c": "=żó", "s": strings([["a"]]), "nan": NAN}
    bench.write(version, **saved, stats={"p": 0.5}, m=MATRIX, t=TABLE)
    collected = bench.verify(collect=[*saved, "stats.p", "m(2)", "m", "stats", "t", "absent", "stats.q"]).collected
    expected = [0.1, 2**60 + 1, True, "=żó", "a", "NaN", 0.5, 4.0, None, None, None, None, None]
    assert json.dumps(list(collected.values()), allow_nan=False) == json.dumps(expected)


def test_filled_rules_are_json_and_name_their_files():
    raw = {"variables": {"x": {"equals": {"literal": "{n}"}}}, "reference": "{n}.mat", "check": "c.py", "timeout": "2m"}
    rules = parse_rules(raw, "v")
    assert (rules.files, rules.filled({"n": 1}, "v").files) == (["{n}.mat", "c.py"], ["1.mat", "c.py"])
    assert json.loads(json.dumps(vars(rules.filled({"n": 1}, "v"))))["timeout"] == 120


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({"variables": {"x": {"class": "float"}}}, "x.class: expected a class as"),
        ({"variables": {"x": {"class": "Double"}}}, "x.class: expected a class as"),
        ({"variables": {"x": {"min": "low"}}}, "x.min: expected a number"),
        ({"variables": {"x": {"min": 2, "max": 1}}}, "x.max: expected at least min"),
        ({"variables": {"x": {"shape": [3]}}}, "x.shape: expected two or more"),
        ({"collect": ["x(0)"]}, "expected a MATLAB name, or a path"),
        ({"variables": {"x": {"class": "my class"}}}, "x.class: expected a class as"),
        ({"reference": 3}, "reference: expected a .py file"),
        ({"max_size": 5}, "max_size: expected a size with a unit"),
    ],
)
def test_mistakes_in_rules_are_named(raw, message):
    with pytest.raises(RoostError, match=message):
        parse_rules(raw, "v").filled({}, "v")


def test_a_reference_or_an_output_to_collect_from_may_have_any_name(tmp_path):
    campaign = parse_campaign(outputs=["eeg.set"], collect=["x"], verify={"eeg.set": {"reference": "right.set"}})
    assert campaign.verify["eeg.set"].collect == ["x"]
    (task,) = expand(campaign)
    save(tmp_path / "right.mat", {"x": MATRIX}).rename(tmp_path / "right.set")
    assert list(rule_files_of(task, campaign, FileManifest({}, folder=tmp_path))) == ["right.set"]
    (tmp_path / "right.set").write_text("1,2,3")
    with pytest.raises(RoostError, match=r"a MAT-file or a \.py file as the reference, found neither in right"):
        rule_files_of(task, campaign, FileManifest({}, folder=tmp_path))


def test_when_a_mat_file_of_any_name_was_saved_is_no_part_of_the_result(tmp_path):
    def result(date):
        (tmp_path / "eeg.set").write_bytes(f"MATLAB 5.0 MAT-file, {date}".encode().ljust(124) + b"\0\1IM data")
        return fingerprints(tmp_path)[1]

    assert result("Monday") == result("Friday")
