"""How much disk a job asks for."""

import io
import tarfile
import zipfile

import pytest

from plugins.module_utils.disk import add_bytes
from plugins.module_utils.job.disk_request import app_bytes, job_disk
from plugins.module_utils.model.jobs import Slot
from plugins.module_utils.spec.resources import Resources

WORKERS = [Slot("w", 4, 16000, 100_000, 4, 16000)]


@pytest.mark.parametrize(
    ("disk", "tasks", "slots", "result", "asked"),
    [
        (1024, 1, WORKERS, 0, 10 + 2048),
        (1024, 4, WORKERS, 0, 10 + 4 * 2048),
        (1024, 1000, WORKERS, 0, 12_500),  # half of a quarter of the worker
        (1024, 1000, [], 0, 4096),
        (1024, 21, WORKERS, 700, 10 + 2048 + 20 * 1400),
        (60_000, 1, WORKERS, 0, 90_000),
        (95_000, 1, WORKERS, 0, 95_010),
    ],
)
def test_roost_adds_its_copies_and_a_packs_outputs_as_far_as_workers_have_room(disk, tasks, slots, result, asked):
    assert job_disk(Resources(disk=disk), tasks, 10, slots, result) == asked


def test_a_compiled_app_is_unpacked_twice(tmp_path):
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("fsroot/data", bytes(5_000_000))
    with tarfile.open(tmp_path / "app", "w") as app:
        add_bytes(app, "program", b"\x7fELF" + zipped.getvalue())
        add_bytes(app, "notes", b"no zip")
    twice = 2 * (tmp_path / "app").stat().st_size
    assert [app_bytes(tmp_path / "app", is_compiled=flag) for flag in (False, True)] == [twice, twice + 5_000_000]
