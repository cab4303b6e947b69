import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat

from plugins.module_utils.disk import file_digest
from tests.support import ROOT, snapshot

SCENARIOS = ROOT / "scenarios"


@pytest.mark.scheduler
@pytest.mark.core
def test_subjects_finishes_with_no_controller(copy_of):
    study = copy_of(SCENARIOS / "subjects")
    study.campaigns["merge"]["fetch"] = True
    study.run(roost_wait=False).succeeded()
    assert study.summary_of("merge")["pending"] == 1
    study.wait_until_it_ends()

    group = loadmat(study.workspace / "results/merge/main/group.mat", squeeze_me=True)
    ages = np.loadtxt(study.folder / "participants.tsv", skiprows=1, usecols=1)
    times = np.array([np.loadtxt(path) for path in sorted(study.folder.glob("data/*.txt"))])
    averages = np.array([row[row <= 900].mean() for row in times])
    assert group["participants"].tolist() == [f"sub-0{number}" for number in range(1, 7)]
    assert np.array_equal(group["scores"], averages - (400 + 2 * ages))

    # The same table, as a spreadsheet in another country saves it.
    lines = (study.folder / "participants.tsv").read_text().replace("\t", ";").splitlines()
    saved = ["Our study;;", ";;", "Participant ID ;Age;SITE", *lines[1:4], "", *lines[4:]]
    (study.folder / "participants.tsv").write_text("\r\n".join(saved), "utf-8-sig")
    assert "Fetch the results of merge" in study.run_directly().succeeded().output
    assert [study.summary_of(name)["submitted"] for name in study.campaigns] == [0, 0, 0]
    fetched = study.folder / "roost-reports/merge/results/main/group.mat"
    assert fetched.read_bytes() == (study.results_of("merge") / "main/group.mat").read_bytes()

    row = study.rows["sub-03"]
    assert (float(row["average"]), row["kept"], row["age"]) == (averages[2], "11", "45")
    assert float(row["seconds"]) >= 0
    assert int(row["memory_mb"]) > 10
    provenance = json.loads(Path(row["logs"], "provenance.json").read_bytes())
    assert provenance["inputs"] == {"reactions.txt": file_digest(study.folder / "data/sub-03.txt")}
    assert (provenance["arguments"], provenance["seed"]) == ([900], int(row["seed"]))
    assert (provenance["worker"], provenance["runtime"]["engine"]) == (row["worker"], "octave")
    assert provenance["runtime"]["update"].startswith(provenance["runtime"]["release"])
    assert {"file": "returns.mat", "variable": "kept", "entries": 1, "rules": ["min"]} in provenance["passed"]

    before = snapshot(study.workspace)
    assert study.run_directly().succeeded().changed == 0
    assert snapshot(study.workspace) == before


@pytest.mark.scheduler
@pytest.mark.core
@pytest.mark.any_release
def test_frames_equals_the_serial_result(copy_of):
    film = copy_of(SCENARIOS / "frames")
    assert "edges in returns.mat, 325,128 entries: class, reference" in film.run_directly().succeeded().output
    assert list(film.rows_of("edges"))[::29] == ["numbers=1-4", "numbers=112-114"]
    edges = loadmat(film.results_of("gather") / "main/returns.mat")["edges"]
    assert len({edges[:, :, number].tobytes() for number in range(114)}) == 114, "so that the order matters"


@pytest.mark.scheduler
@pytest.mark.core
@pytest.mark.any_release
def test_monte_carlo_is_packed_and_each_task_has_a_stream_of_its_own(copy_of):
    darts = copy_of(SCENARIOS / "monte_carlo")
    assert "repeats in returns.mat, 1 entry: equals" in darts.run_directly().succeeded().output
    assert darts.summary["verified"] == 2000
    assert darts.summary["jobs"] < 200  # on a slow machine each of 12 jobs hands tasks back, for up to 12 more

    def first_dart(trial):
        return tuple(loadmat(darts.results / f"trial={trial}/returns.mat")["first"].flat)

    firsts = {trial: first_dart(trial) for trial in range(1, 201)}
    assert len(set(firsts.values())) == 200
    shutil.rmtree(darts.results / "trial=77")
    darts.run_directly().succeeded()
    assert (darts.summary["submitted"], first_dart(77)) == (1, firsts[77])
    assert darts.summary_of("pool")["submitted"] == 0, "its parents came out as before"
