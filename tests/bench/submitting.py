"""Handing over 10,000 jobs, which stay idle so that they take no time from it."""

from itertools import count

from tests.bench import by_hand
from tests.bench.measuring import Line, medians
from tests.bench.study import NEVER, Study
from tests.support import wait_for

JOBS = 10_000


def measure(studies):
    site, numbers, left_idle = studies.site, count(), []

    def with_roost():
        left_idle.append(study := Study(site, f"submitted-{next(numbers)}", JOBS))
        study.campaign["pack"] = 1
        study.leave_idle()
        assert study.summary["jobs"] == JOBS

    def with_condor_submit():
        by_hand.submit(site, studies.scratch(f"submitted-{next(numbers)}"), JOBS, NEVER)

    def empty_the_queue(turn):
        if left_idle:
            left_idle.pop().playbook("cancel").succeeded()
        elif not _queue_is_empty(site):
            site.condor("condor_rm", "-all")
        wait_for(lambda: _queue_is_empty(site))

    whole, theirs, converged = medians(
        with_roost, with_condor_submit, studies.finished(1).play_converged, before=empty_the_queue
    )
    ours = whole - converged
    yield Line(
        f"Submitting {JOBS:,} jobs, times as long", ours / theirs, f"{ours:.1f} s against {theirs:.1f} s", most=1.5
    )


def _queue_is_empty(site):
    return " 0 jobs" in site.condor("condor_q", "-totals").split("Total for all users:")[-1]
