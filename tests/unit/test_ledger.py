"""The ledger, and what is made of a job's delivery."""

import os
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from plugins.module_utils.disk import add_bytes
from plugins.module_utils.errors import RoostError
from plugins.module_utils.job.files import DIVIDER
from plugins.module_utils.model.causes import REMEDIES, Problem
from plugins.module_utils.model.jobs import Ending
from plugins.module_utils.model.records import Record, State
from plugins.module_utils.reconcile.delivery import delivered, undelivered
from plugins.module_utils.schedulers.htcondor.scheduler import hold_cause
from plugins.module_utils.store.layout import Workspace
from plugins.module_utils.store.ledger import Ledger
from plugins.module_utils.store.orders import read_request
from plugins.module_utils.store.results import fingerprints, place
from tests.support import ROOT

QUEUED = Record("t", State.QUEUED, {"app": "1"}, "small", "batch/0", attempts=1, job_id="1.0")
ENDED_WELL = "job worker w1\n0 start 10.0\n0 done 11.5 0.5 2048\n"


@pytest.mark.parametrize("name", ["000000001.json", "order.json"])
@pytest.mark.parametrize(
    ("contents", "message"),
    [('{"format": 3}', "found format 3"), ('{"format": 1, "rec', "is damaged"), ("[]", "damaged")],
)
def test_a_ledger_that_cannot_be_read_is_refused_and_kept(tmp_path, name, contents, message):
    workspace = Workspace(tmp_path)
    workspace.ledger("c").mkdir(parents=True)
    (workspace.ledger("c") / name).write_text(contents)
    with pytest.raises(RoostError, match=message):
        read_request(workspace, "c") if name == "order.json" else Ledger(workspace.ledger("c"))
    assert (workspace.ledger("c") / name).read_text() == contents


def test_the_manual_has_every_field_and_cause():
    ledger, troubleshooting = ((ROOT / "docs" / page).read_text() for page in ("ledger.md", "troubleshooting.md"))
    assert [name for name in vars(QUEUED) if f"`{name}`" not in ledger] == []
    assert [cause for cause in REMEDIES if f"`{cause}`" not in troubleshooting] == []


@pytest.mark.parametrize(
    ("change", "state", "attempts", "most_pack"),
    [
        ({}, State.FAILED, 1, None),
        ({"job_id": None}, State.PENDING, 0, None),
        ({"problem": Problem("withdrawn", "")}, State.PENDING, 0, None),
        ({"problem": Problem("out_of_memory", "")}, State.FAILED, 1, None),
        ({"problem": Problem("out_of_memory", ""), "pack": 100}, State.PENDING, 0, 25),
        ({"problem": Problem("output_transfer", ""), "pack": 100}, State.FAILED, 1, None),
    ],
)
def test_who_is_charged_for_a_job_that_delivered_nothing(change, state, attempts, most_pack):
    record = undelivered(replace(QUEUED, **change))
    assert (record.state, record.attempts, record.most_pack) == (state, attempts, most_pack)


@pytest.mark.parametrize(
    ("code", "reason", "cause"),
    [
        (1, "too much memory, said the administrator", "held_by_person"),
        (34, "Job has gone over cgroup memory limit of 2048 megabytes.", "out_of_memory"),
        (34, "Job has exceeded request_disk", "out_of_disk"),
        (26, "Job exceeded maximum walltime", "time_limit"),
        (12, "Transfer output files failure: (errno 122) Disk quota exceeded", "output_transfer"),
        (21, "The owner of this machine is back", "held"),
    ],
)
def test_holds(code, reason, cause):
    assert hold_cause(code, reason) == cause


def deliver(workspace, files, marks=ENDED_WELL):
    delivery = workspace.delivery(QUEUED.job)
    delivery.parent.mkdir(parents=True)
    with tarfile.open(delivery, "w") as archive:
        for name, text in {**files, "logs/marks": marks}.items():
            add_bytes(archive, name, text.encode())
    return delivery


def test_a_delivery_can_be_collected_twice_and_stays_in_its_folder(tmp_path):
    workspace = Workspace(tmp_path / "p")
    deliver(workspace, {"tasks/0/a.txt": "a", "../../../../outside": "x", str(tmp_path / "absolute"): "x"})
    for (record,) in [delivered([QUEUED], "c", workspace), delivered([QUEUED], "c", workspace)]:
        assert (record.state, record.worker, list(record.files)) == (State.DELIVERED, "w1", ["a.txt"])
        assert (record.seconds, record.cpu_seconds, record.memory_mb) == (1.5, 0.5, 2)
    assert list(tmp_path.iterdir()) == [workspace.root]


def test_a_cut_delivery_is_a_lost_job(tmp_path):
    workspace = Workspace(tmp_path)
    delivery = deliver(workspace, {"tasks/0/a.txt": "a" * 2000})
    whole = delivery.read_bytes()
    for size in range(0, len(whole.rstrip(b"\0")), 13):
        delivery.write_bytes(whole[:size])
        assert delivered([QUEUED], "c", workspace)[0].problem.cause == "lost"


@pytest.mark.parametrize(
    ("ended", "cause", "most_packs"),
    [
        (1, "withdrawn", [None] * 7),
        (1, "lost", [None] * 7),
        (1, "time_limit", [None] * 7),
        (1, "out_of_memory", [2] * 7),
        (0, "time_limit", [2] * 8),
        (0, "lost", [2, *[None] * 7]),
    ],
)
def test_the_rest_of_a_stopped_pack_is_uncharged_and_divided_only_to_find_a_culprit(tmp_path, ended, cause, most_packs):
    workspace = Workspace(tmp_path)
    deliver(workspace, {}, f"{ENDED_WELL}job stopped {ended}\n")
    pack = [replace(QUEUED, label=str(slot), slot=slot, pack=8, attempts=1) for slot in range(8)]
    found = delivered(pack, "c", workspace, lambda: Ending(cause, "why"))
    assert [record.state for record in found[:ended]] == [State.DELIVERED] * ended
    assert {(record.state, record.attempts) for record in found[ended:]} == {(State.PENDING, 0)}
    assert [record.most_pack for record in found[ended:]] == most_packs


def test_a_runtime_that_does_not_start_again_fails_only_the_rest_of_its_pack(tmp_path):
    workspace = Workspace(tmp_path)
    stderr = f"\n{DIVIDER} 0\nfine\n\n{DIVIDER} 1\nError: Could not find version 9.6 of the MATLAB Runtime.\n"
    deliver(workspace, {"logs/stderr": stderr}, f"{ENDED_WELL}job no_start 1 1\n")
    pack = [replace(QUEUED, label=str(slot), slot=slot, pack=3) for slot in range(3)]
    causes = [record.problem and record.problem.cause for record in delivered(pack, "c", workspace)]
    assert causes == [None, "runtime_mismatch", "runtime_mismatch"]
    assert Path(workspace.attempt_folder(QUEUED.job, 0), "stderr.txt").read_text() == "fine\n"


def test_a_folder_in_a_results_way_is_moved_aside(tmp_path):
    workspace, results = Workspace(tmp_path), tmp_path / "results/c"
    deliver(workspace, {"tasks/0/a.txt": "new"})
    records = {"t": delivered([QUEUED], "c", workspace)[0]}
    (results / "t").mkdir(parents=True)
    (results / "t/a.txt").write_text("old")
    assert place(records, {"t"}, results, "c", workspace, prepare=os.stat, dry_run=False) == ["t"]
    assert (results / "t/a.txt").read_text() == "new"
    assert [path.read_text() for path in tmp_path.glob("aside/c/*/t/a.txt")] == ["old"]
    assert place(records, {"t"}, results, "c", workspace, prepare=os.stat, dry_run=False) == []


def test_a_result_is_the_same_whenever_its_mat_file_was_saved(tmp_path):
    def result(date, values):
        (tmp_path / "r.mat").write_bytes(f"MATLAB 5.0 MAT-file, Created on: {date}".ljust(116).encode() + values)
        return fingerprints(tmp_path)[1]

    assert result("Monday", b"1") == result("Tuesday", b"1") != result("Tuesday", b"2")


def test_a_result_has_its_hidden_and_nested_files_but_none_behind_a_linked_folder(tmp_path):
    (tmp_path / "plots/empty").mkdir(parents=True)
    for name in (".hidden", "plots/a.png", "plots.txt"):
        (tmp_path / name).write_text(name)
    (tmp_path / "again").symlink_to("plots")
    sizes = {name: size for name, (size, *rest) in fingerprints(tmp_path)[0].items()}
    assert sizes == {".hidden": 7, "plots/a.png": 11, "plots.txt": 9}
