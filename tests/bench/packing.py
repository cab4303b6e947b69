"""Many short tasks, against one job a task and against Snakemake."""

import os
import time
from itertools import count

from tests.bench import by_hand
from tests.bench.measuring import Line, medians, seconds
from tests.bench.snakemake import Snakemake
from tests.bench.study import Study

TASKS, SAMPLE = 2000, 200
_ROUNDS = 5
_NUMBERS = count()


def measure(studies):
    site = studies.site
    # Runs that follow each other at once would all meet the pool's cycle of matching at the same point, good or bad.
    cycle = int(site.condor("condor_config_val", "NEGOTIATOR_CYCLE_DELAY"))
    ours, with_every_stage, plain = medians(
        lambda: _from_nothing(site, "playbooks/run.yml"),
        lambda: _from_nothing(site, "site.yml"),
        lambda: _one_job_a_task(studies),
        times=_ROUNDS,
        before=lambda turn: time.sleep(cycle * turn / _ROUNDS),
    )

    def line(title, of_the_sample, least, ours=ours, **how):
        theirs = of_the_sample * TASKS / SAMPLE
        figures = f"{ours:.1f} s against {theirs:.0f} s"
        return Line(f"{TASKS:,} short tasks, times faster than {title}", theirs / ours, figures, least, **how)

    yield line("condor_submit", plain, 8, required=True)
    yield line("condor_submit, if the pool is also provisioned and qualified", plain, 15, with_every_stage)
    yield line("Snakemake as it comes", seconds(Snakemake(studies, "ungrouped", SAMPLE).finish), 50)
    # One group for each real core, each running its tasks in turn, starts Snakemake as seldom as can be.
    size = SAMPLE // len(os.sched_getaffinity(0))
    tuned = ("--groups", "square=g", "--group-components", f"g={size}", "--cores", "1")
    tuned += ("--seconds-between-status-checks", "1", "--scheduler", "greedy")
    grouped = Snakemake(studies, "grouped", SAMPLE)
    yield line("Snakemake with groups", seconds(lambda: grouped.finish(*tuned)), 2)


def _from_nothing(site, playbook):
    """A new project is validated, shipped, built, run, verified and reported."""
    study = Study(site, f"short-{next(_NUMBERS)}", TASKS)
    study.play(playbook=playbook)
    assert study.summary["verified"] == TASKS


def _one_job_a_task(studies):
    folder = studies.scratch(f"plain-{next(_NUMBERS)}")
    by_hand.submit(studies.site, folder, SAMPLE)
    studies.site.condor("condor_wait", "events.log", cwd=folder)
    assert len(list(folder.glob("result-*.mat"))) == SAMPLE
