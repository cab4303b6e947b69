"""Runs that have nothing to do, and how all costs grow from 10,000 tasks to 100,000."""

import time

from tests.bench.measuring import Line, cpu_seconds, medians, peak_memory
from tests.bench.snakemake import Snakemake
from tests.bench.study import Study
from tests.support import BIN, run, wait_for

SMALL, LARGE = 10_000, 100_000
_TRIVIAL = "[{hosts: localhost, gather_facts: false, tasks: [{ansible.builtin.ping: {}}]}]"
_SETTLING, _WATCHED = 30, 120  # seconds


def measure_demo(studies):
    site = studies.site
    (site.folder / "trivial.yml").write_text(_TRIVIAL)

    def demo():
        assert site.play().succeeded().changed == 0

    ours, theirs = medians(
        demo, lambda: run(BIN / "ansible-playbook", site.folder / "trivial.yml").succeeded(), times=5
    )
    yield Line("The converged demo, times a trivial playbook", ours / theirs, _against(ours, theirs), most=6)


def measure(studies):
    one, small, large = (studies.finished(tasks) for tasks in (1, SMALL, LARGE))
    snakemake, forgetful = Snakemake(studies, "converged", LARGE), Snakemake(studies, "unrecorded", LARGE)
    snakemake.plant_outputs_and_records()
    forgetful.plant_outputs()
    of_one, of_small, of_large, theirs, unrecorded = medians(
        one.play_converged, small.play_converged, large.play_converged, snakemake.run_converged, forgetful.run_converged
    )
    held_small, held_large = _held_by(small.play_converged), _held_by(large.play_converged)
    converged = f"A converged run of {LARGE:,} tasks"
    yield Line(f"{converged}, times one of one", of_large / of_one, _against(of_large, of_one), most=2.5, required=True)
    yield Line(f"{converged}, MB", held_large, "all of its processes", most=500, required=True)

    for what, more, less, unit in (
        ("a first run's time", large.seconds, small.seconds, "s"),
        ("a first run's memory, with the follower's", large.megabytes, small.megabytes, "MB"),
        ("a converged run's time", of_large, of_small, "s"),
        ("a converged run's memory", held_large, held_small, "MB"),
    ):
        title = f"Ten times the tasks, times {what}"
        yield Line(title, more / less, _against(more, less, unit), most=LARGE / SMALL, required=True)

    faster = f"{converged}, times faster than Snakemake"
    yield Line(faster, theirs / of_large, _against(of_large, theirs), 5, required=True)
    yield Line(f"{faster} without its records", unrecorded / of_large, _against(of_large, unrecorded), 5)


def measure_idling(studies):
    """While every job stays idle."""
    few, many = Study(studies.site, "idle-few", 10), Study(studies.site, "idle-many", LARGE)
    for study in (few, many):
        study.leave_idle()
        wait_for(study.follower)
    time.sleep(_SETTLING)
    before = sum(map(cpu_seconds, many.follower()))
    time.sleep(_WATCHED)
    used = sum(map(cpu_seconds, many.follower())) - before
    how = f"{used:.2f} s in {_WATCHED} s"
    yield Line(f"The follower of {LARGE:,} idle tasks, % of a core", 100 * used / _WATCHED, how, most=1)

    of_few, of_many = medians(lambda: _poll(few), lambda: _poll(many), times=5)
    yield Line(f"A poll of {LARGE:,} tasks, times one of 10", of_many / of_few, _against(of_many, of_few), most=1.5)
    for study in (few, many):
        study.playbook("cancel").succeeded()


def _poll(study):
    assert study.poll()["followed"]


def _held_by(work):
    with peak_memory() as peak:
        work()
    return peak.megabytes


def _against(ours, theirs, unit="s"):
    return f"{ours:.2f} {unit} against {theirs:.2f} {unit}"
