"""Reading every format, and refusing what cannot or should not be read."""

import random
import struct
import subprocess
import sys
from enum import Enum
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from matio.utils.matclass import MatlabContainerMap, MatlabEnumerationArray
from scipy.sparse import csc_array

from plugins.module_utils.spec.rules import Rules
from plugins.module_utils.verify.checker import Check
from plugins.module_utils.verify.compare import Comparison
from plugins.module_utils.verify.matfile.reader import open_mat
from tests.support import ROOT
from tests.verifying import MATRIX, VERSIONS, cell, save, strings

BY_MATLAB = Path(scipy.io.matlab.__file__).parent / "tests/data"
BY_OCTAVE = Path(__file__).parent / "octave"
EXACTLY = Comparison(0, 0, ())


def read(path):
    with open_mat(str(path), 100) as file:
        return file.load(file.outlines)


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("testmatrix", [[1.0, 2, 3, 4, 5], [2, 0, 0, 0, 0], [3, 0, 0, 0, 0]]),
        ("testsparse", [[1.0, 2, 3, 4, 5], [2, 0, 0, 0, 0], [3, 0, 0, 0, 0]]),
        ("testsparsecomplex", [[1 + 1j, 2, 3, 4, 5], [2, 0, 0, 0, 0], [3, 0, 0, 0, 0]]),
        ("testcomplex", np.exp(1j * np.pi / 4 * np.arange(9))),
        ("test3dmatrix", np.arange(1.0, 25).reshape(2, 3, 4, order="F")),
        ("teststringarray", ["one", "two", "three"]),
        ("testemptycell", [1.0, 2.0, np.empty((0, 0)), np.empty((0, 0)), 3.0]),
        ("testcellnest", [1.0, [2.0, 3.0, [4.0, 5.0]]]),
        ("teststructarr", [{"one": 1.0, "two": 2.0}, {"one": "number 1", "two": "number 2"}]),
        ("testunicode", (BY_MATLAB / "japanese_utf8.txt").read_text("utf-8")),
        ("testhdf5", np.pi / 4 * np.arange(9)),
    ],
    ids=lambda item: item if isinstance(item, str) and item.startswith("test") else "",
)
def test_matlabs_own_files_agree_across_releases(stem, expected):
    paths = list(BY_MATLAB.glob(f"{stem}_*.mat"))
    assert paths
    for path in paths:
        (found,) = read(path).values()
        Comparison(0, 1e-15, ()).check(path.name, found, expected)


def test_all_of_matlabs_own_files_load_and_the_damaged_ones_do_not(bench):
    def rejected(path):
        bench.output = path
        return bench.verdict()

    assert {path.stem for path in BY_MATLAB.glob("*.mat") if rejected(path)} == {
        *("bad_miuint32", "bad_miutf8_array_name", "corrupted_zlib_checksum", "corrupted_zlib_data"),
        *("debigged_m4", "malformed1"),
    }
    names = ("testbool_8_WIN64", "logical_sparse", "testobject_7.4_GLNX86", "testfunc_7.4_GLNX86", "one_by_zero_char")
    assert [str(found) for name in names for found in read(BY_MATLAB / f"{name}.mat").values()] == [
        *("a 2x1 logical", "a 5x4 logical", "a 1x1 inline", "a 1x1 function_handle", "a 1x0 char")
    ]


@pytest.mark.parametrize("version", ["v4", "v6", "v7"])
def test_octaves_files(version):
    mask = [[True, False, True], [False, True, True]]
    items = [[np.complex64(1 + 2j), "żó"], [np.int8(-1), ""]]
    expected = {"matrix": [[1, 2], [3, 4.5]], "wave": [1 + 2j, 3], "thin": [[1, 0], [0, 2.5]], "text": "zażółć 😀"}
    expected |= {"block": ["ab", "cd"], "nothing": np.empty((0, 0))}
    if version != "v4":
        expected |= {"rows": ["żb", "óe"], "mask": mask, "largest": np.uint64(2**64 - 1)}
        expected |= {"nested": {"mask": mask, "block": ["ab", "cd"], "flag": True, "items": items}}
    found = read(BY_OCTAVE / f"{version}.mat")
    assert found.keys() == expected.keys()
    for name, value in found.items():
        EXACTLY.check(name, value, expected[name])


EVERY_KIND = {
    "a 2x3 double": MATRIX,
    "a 2x3x4 int16": np.arange(24, dtype="i2").reshape(2, 3, 4),
    "a 1x1 uint64": np.array([[2**64 - 1]], "u8"),
    "a 1x2 double": np.array([[1 + 2j, 3]]),
    "a 1x2 single": np.array([[0.1, 3]], "f4"),
    "a 1x2 logical": np.array([[True, False]]),
    "a 2x2 double": csc_array([[0, 1j], [2, 0]]),
    "a 2x2 logical": csc_array([[False, True], [True, False]]),
    "a 0x3 single": np.empty((0, 3), "f4"),
    "a 1x4 char": "ż😀a",
    "a 2x2 char": np.array(["ab", "cd"]),
    "a 2x1 string": strings([["ż😀"], [np.nan]]),
    "a 2x2 cell": cell(np.array([[True]]), "a", np.array([[1j]]), strings([["s"]]), shape=(2, 2)),
    "a 1x1 struct": {"p": np.array([[0.5]]), "inner": {"flag": np.array([[True]])}},
    "a 2x2 table": pd.DataFrame({"id": np.array([1, 2], "i4"), "name": pd.Series(["a", "b"], dtype="str")}),
    "a 1x3 categorical": pd.Categorical(["b", "a", "b"]),
    "a 1x1 datetime": np.array([["2024-02-29"]], "datetime64[ns]"),
}


def test_v7_and_v73_give_the_same_classes_shapes_and_values(bench):
    saved = {f"x{number:02}": value for number, value in enumerate(EVERY_KIND.values())}
    old, new = (read(save(bench.folder / version, saved, version)) for version in VERSIONS)
    assert [str(old[name]) for name in saved] == list(EVERY_KIND)
    for name, value in saved.items():
        EXACTLY.check(name, old[name], value)
        EXACTLY.check(name, new[name], old[name])
    for version in VERSIONS:
        (described,) = bench.checker.answers([Check(str(bench.folder / version), Rules(), {}, {}, "")], "describe_file")
        assert described == {
            "format": version,
            "variables": [{"name": name, "class": x.matlab_class, "shape": list(x.shape)} for name, x in old.items()],
        }


def test_a_complex_single_is_no_double(bench):
    reference = bench.store("e.py", "def expected(params): return {'z': 1 + 2j}")
    rejection = "wrong_result: class of z: expected double, found single"
    assert bench.write("scipy", z=np.complex64(1 + 2j)).verdict(reference=reference) == rejection
    with h5py.File(bench.write("v7.3", other=1.0).output, "r+") as file:  # mat-io would write a double
        file["z"] = np.array([[(1, 2)]], [("real", "f4"), ("imag", "f4")])
        file["z"].attrs["MATLAB_class"] = np.bytes_("single")
    assert bench.verdict(reference=reference) == rejection
    assert read(bench.output)["z"].data.dtype == np.complex64


@pytest.mark.parametrize("version", VERSIONS)
def test_timetables_maps_and_enumerations(bench, version):
    colour = Enum("Colour", {"red": {"code": np.array([[1.0]])}, "green": {"code": np.array([[2.0]])}})
    bench.write(
        version,
        t=pd.DataFrame({"v": [1.0, 2]}, index=pd.to_timedelta([0, 30], unit="s").rename("Time")),
        m=MatlabContainerMap({"key": np.array([[2.0]])}),
        e=MatlabEnumerationArray(cell(colour.green, colour.red), "Colour"),
    )
    rules = {
        "t": {"class": "timetable", "shape": [2, 1], "equals": {"Time": [0, 30], "v": [1, 2]}},
        "m": {"class": "containers.Map", "equals": {"key": 2}},
        "e": {"class": "Colour", "equals": ["green", "red"]},
    }
    assert bench.verdict(variables=rules) is None


def compact_file(shape, *parts):
    """A double x, whose parts are stored in smaller types, as MATLAB does with whole numbers."""

    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    flags = struct.pack("<II", 0x806 if len(parts) == 2 else 6, 0)
    fields = [(6, flags), (5, struct.pack("<ii", *shape)), (1, b"x"), *parts]
    return b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + element(14, b"".join(element(*field) for field in fields))


def test_a_complex_double_stored_as_integers_keeps_its_digits(bench):
    bench.output.write_bytes(compact_file((1, 1), (5, struct.pack("<i", 2**24 + 1)), (9, struct.pack("<d", 0.1))))
    EXACTLY.check("x", read(bench.output)["x"], complex(2**24 + 1, 0.1))


def test_a_large_array_is_read_beside_small_ones(bench):
    bench.write("scipy", before="a", x=np.ones((1500, 1500)), after=2.0)
    rules = {"before": {"equals": "a"}, "x": {"shape": [1500, 1500], "min": 1}, "after": {"equals": 2}}
    assert bench.verdict(variables=rules) is None


@pytest.mark.parametrize("name", ["testmatrix_4.2c_SOL2", "testmatrix_6.5.1_GLNX86", "testcell_7.4_GLNX86"])
def test_a_file_cut_anywhere_is_rejected(bench, name):
    whole = (BY_MATLAB / f"{name}.mat").read_bytes()
    for size in range(len(whole)):
        bench.output.write_bytes(whole[:size])
        assert bench.verdict().startswith("unreadable_output"), size


@pytest.mark.parametrize("version", VERSIONS)
def test_a_cut_is_noticed_beyond_the_variables_that_are_needed(bench, version):
    bench.write(version, x=1.0, y=MATRIX)
    bench.output.write_bytes(bench.output.read_bytes()[:-3])
    assert bench.verdict(variables={"x": {"equals": 1}}).startswith("unreadable_output")


@pytest.mark.parametrize(
    ("contents", "detail"),
    [
        (b"", "it is empty"),
        (b"1 2 3\n", "expected a MAT-file's header, found b'1 2 3\\n'"),
        (b"# Created by Octave 7.3.0", "it is in Octave's text format. Save it with '-v7'"),
        (bytes(200), "it has no valid header"),
    ],
)
def test_what_is_no_mat_file_is_named(bench, contents, detail):
    bench.output.write_bytes(contents)
    assert bench.verdict() == f"unreadable_output: cannot be read as a MAT-file: {detail}"


def test_random_damage_costs_only_that_file(bench):
    whole, chance = (BY_OCTAVE / "v6.mat").read_bytes(), random.Random(4)
    causes = set()
    for _round in range(300):
        damaged = bytearray(whole)
        damaged[chance.randrange(128, len(whole))] = chance.randrange(256)
        bench.output.write_bytes(damaged)
        causes.add(str(bench.verdict(max_size="10MB")).partition(":")[0])
    assert causes - {"too_large"} == {"None", "unreadable_output"}
    assert bench.write(x=1.0).verdict() is None


ZEROS = np.zeros((512, 512))


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    "large", [ZEROS, cell(1.0, {"deep": ZEROS}), pd.DataFrame({"a": ZEROS.ravel()})], ids=["array", "nested", "table"]
)
def test_what_would_inflate_too_far_is_refused_only_if_it_is_needed(bench, version, large):
    bench.write(version, small=1.0, large=large)
    assert bench.verdict(max_size="1MB").startswith("too_large: expected at most 1MB once loaded (max_size), found ")
    assert bench.verdict(max_size="1MB", variables={"small": {"equals": 1}}, collect=["large"]) is None
    assert bench.verdict(max_size="8MB") is None


def test_the_limit_counts_the_class_and_not_the_storage(bench):
    bench.output.write_bytes(compact_file((512, 512), (2, bytes(512 * 512))))
    assert bench.verdict(max_size="1MB").startswith("too_large")
    scipy.io.savemat(bench.output, {"x": ZEROS.astype("u1")}, format="4")
    assert bench.verdict(max_size="1MB").startswith("too_large")


def test_the_limit_holds_for_a_reference_and_a_check(bench):
    bench.write(x=ZEROS)
    reference = bench.store("e.mat", {"x": ZEROS})
    assert bench.verdict(max_size="1MB", reference=reference).startswith("too_large: the reference e.mat: ")
    check = bench.store("c.py", "def check(params, variables, folder): variables['x']")
    assert bench.verdict(max_size="1MB", check=check).startswith("too_large")


def test_libraries_are_imported_only_when_they_are_needed():
    code = f"""
import sys
from plugins.module_utils.verify.checker import Checker
with Checker():
    print("numpy" in sys.modules)
from plugins.module_utils.verify import rules, stage
rules.verify_file(stage.Stage(), {str(BY_OCTAVE / "v7.mat")!r}, rules.Rules(), {{}}, {{}}, "")
print(sorted({{"scipy", "pandas", "h5py", "matio"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "False\n['scipy']\n"


@pytest.mark.parametrize("name", ["meeg", "Cell", "eeg.set_file"])
def test_any_class_name_is_a_rule(bench, name):
    scipy.io.savemat(bench.output, {"x": scipy.io.matlab.MatlabObject(np.array([[(1.0,)]], [("a", object)]), name)})
    assert bench.verdict(variables={"x": {"class": name}}) is None
    assert (
        bench.verdict(variables={"x": {"class": "other"}}) == f"wrong_result: class of x: expected other, found {name}"
    )


@pytest.mark.parametrize("version", VERSIONS)
def test_a_mat_file_is_known_by_its_header(bench, version):
    bench.output = bench.write(version, x=MATRIX).output.rename(bench.folder / "eeg.set")
    assert bench.verdict(reference=bench.store("expected.set", {"x": MATRIX})) is None
    assert bench.verdict(check=bench.store("c.py", "def check(params, variables, folder): variables['x']")) is None
    (bench.folder / "figure.fig").write_bytes(bench.output.read_bytes())
    bench.output = bench.folder / "figure.fig"
    assert bench.verify().checked == [{"variable": "contents", "entries": 1, "rules": ["whole"]}]
    bench.output.write_bytes(bench.output.read_bytes()[:-9])
    assert bench.verdict().startswith("unreadable_output")


@pytest.mark.parametrize("shape", [(1, 1), (1, 2)])
def test_a_structs_fields_are_its_members_whatever_it_lists(bench, shape):
    structs = np.empty(shape, [("kept", object), ("removed", object), ("renamed", object)])
    for place in np.ndindex(shape):
        structs[place] = tuple(np.array([[number + place[1]]]) for number in (1.0, 2.0, 3.0))
    bench.write("v7.3", s=structs)
    with h5py.File(bench.output, "r+") as file:
        del file["s/removed"]
    assert bench.verdict(variables={"s(1).kept": {"equals": 1}}) is None
    assert bench.verdict(variables={"s(1).removed": None}).endswith("a field removed, found kept, renamed")
    with h5py.File(bench.output, "r+") as file:
        file.move("s/renamed", "s/added")
    assert bench.verdict(variables={f"s({shape[1]})": {"equals": {"kept": shape[1], "added": shape[1] + 2}}}) is None
