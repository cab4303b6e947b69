"""Packs that size themselves, against one job a task and against other tools."""

import os
import time
from itertools import count

from tests.bench import by_hand
from tests.bench.hyperqueue import HyperQueue
from tests.bench.measuring import Line, against, medians, seconds
from tests.bench.snakemake import Snakemake
from tests.bench.study import Study

TASKS, SLOTS = 2000, 12
LONG_TASKS, LONG_SECONDS = 24, 30
_ROUNDS = 5
_NUMBERS = count()


def measure(studies):
    ours = _short_tasks(studies.site)
    yield _faster("condor_submit", ours, seconds(lambda: _one_job_a_task(studies)), 20, floor=15)
    hyperqueue = HyperQueue(studies)
    yield _faster("HyperQueue", ours, seconds(lambda: hyperqueue.finish(TASKS, SLOTS)), 10)


def measure_snakemake(studies):
    ours = _short_tasks(studies.site)
    yield _faster("Snakemake as it comes", ours, seconds(Snakemake(studies, "ungrouped", TASKS).finish), 50)
    # One group for each real core, each running its tasks in turn, starts Snakemake as seldom as can be.
    size = TASKS // len(os.sched_getaffinity(0))
    tuned = ("--groups", "square=g", "--group-components", f"g={size}", "--cores", "1")
    tuned += ("--seconds-between-status-checks", "1", "--scheduler", "greedy")
    grouped = Snakemake(studies, "grouped", TASKS)
    yield _faster("Snakemake with groups", ours, seconds(lambda: grouped.finish(*tuned)), 2)


def measure_long_tasks(studies):
    def finish(**settings):
        study = Study(studies.site, f"long-{next(_NUMBERS)}", LONG_TASKS)
        (study.folder / "src/slow.m").write_text(f"function slow(n)\npause({LONG_SECONDS});\nsquare(n);\nend\n")
        study.settings["roost_apps"]["square"]["entry"] = "slow"
        study.campaign |= settings
        study.play()
        assert study.summary["verified"] == LONG_TASKS

    ours, theirs = seconds(finish), seconds(lambda: finish(pack=1))
    title = f"{LONG_TASKS} tasks of {LONG_SECONDS} s, times as long as with pack: 1"
    yield Line(title, ours / theirs, against(ours, theirs), most=1.2, required=True)


def _faster(baseline, ours, theirs, least, floor=0):
    title = f"{TASKS:,} short tasks, times faster than {baseline}"
    return Line(title, theirs / ours, against(ours, theirs), least, required=theirs / ours < floor)


def _short_tasks(site):
    """A new project is validated, shipped, built, run, verified and reported."""

    def from_nothing():
        study = Study(site, f"short-{next(_NUMBERS)}", TASKS)
        study.play()
        assert study.summary["verified"] == TASKS

    # Runs that follow each other at once would all meet the pool's cycle of matching at the same point, good or bad.
    cycle = int(site.condor("condor_config_val", "NEGOTIATOR_CYCLE_DELAY"))
    return medians(from_nothing, times=_ROUNDS, before=lambda turn: time.sleep(cycle * turn / _ROUNDS))[0]


def _one_job_a_task(studies):
    folder = studies.scratch(f"plain-{next(_NUMBERS)}")
    by_hand.submit(studies.site, folder, TASKS)
    studies.site.condor("condor_wait", "events.log", cwd=folder)
    assert len(list(folder.glob("result-*.mat"))) == TASKS
