"""Handing over 10,000 jobs, which stay idle so that they take no time from it."""

from tests.bench import by_hand
from tests.bench.measuring import Line, medians, seconds
from tests.bench.study import NEVER, Study
from tests.support import wait_for

JOBS = 10_000


def measure(studies):
    site = studies.site
    (converged,) = medians(studies.finished(1).play_converged)
    study = Study(site, "submitted", JOBS)
    study.campaign["pack"] = 1
    ours = seconds(study.leave_idle) - converged
    assert study.summary["jobs"] == JOBS
    study.playbook("cancel").succeeded()
    _await_empty_queue(site)

    theirs = seconds(lambda: by_hand.submit(site, studies.scratch("submitted-by-hand"), JOBS, NEVER))
    site.condor("condor_rm", "-all")
    _await_empty_queue(site)
    yield Line(
        f"Submitting {JOBS:,} jobs, times as long", ours / theirs, f"{ours:.1f} s against {theirs:.1f} s", most=2
    )


def _await_empty_queue(site):
    wait_for(lambda: " 0 jobs" in site.condor("condor_q", "-totals").split("Total for all users:")[-1])
