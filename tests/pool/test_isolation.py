"""A task finds the same alone and in any pack, and jobs on one worker share nothing."""

from pathlib import Path

import pytest

from tests import neighbours
from tests.support import Journalled

pytestmark = pytest.mark.scheduler


def outcomes(study, name):
    def outcome(label, row):
        output = study.results_of(name) / label / "found.txt"
        return row["state"], Path(row["logs"], "stdout.txt").read_text(), output.exists() and output.read_text()

    return {label: outcome(label, row) for label, row in study.rows_of(name).items()}


@pytest.mark.parametrize(("app", "tasks"), [("any_code", 12), ("plain_code", 10), ("command", 12)])
@pytest.mark.any_release
def test_every_output_is_the_same_alone_and_in_any_pack(copy_of, app, tasks):
    study = copy_of(neighbours.PROJECT)
    deeds = neighbours.deeds_of_tasks(app, tasks)
    study.campaigns.clear()
    study.campaigns["alone"] = neighbours.campaign(app, deeds, list(deeds), pack=1)
    for number, (order, pack) in enumerate(zip(neighbours.orders(deeds, 2), [tasks, tasks, 5, 3], strict=True)):
        study.campaigns[f"packed{number}"] = neighbours.campaign(app, deeds, order, pack=pack)
    study.run_directly()

    alone = outcomes(study, "alone")
    assert all("shipped" in printed for _state, printed, _output in alone.values())
    assert sum(state == "verified" for state, _printed, _output in alone.values()) >= tasks - 3
    assert study.summary_of("packed0")["jobs"] == 1
    for name in study.campaigns:
        assert outcomes(study, name) == alone


def test_jobs_on_one_worker_share_no_temporary_folder(site, project_folder):
    """Each reads its file only when all have written theirs. Other tests could hold the slots that this needs."""
    meet = 'touch "$SHARED/$1.here"; until [[ -e $SHARED/1.here && -e $SHARED/2.here ]]; do sleep 0.1; done'
    with site.spare_pool() as own:
        journalled = Journalled(own, project_folder)
        journalled.only(
            f'echo "$1" >"$TMPDIR/same"; {meet}; cat "$TMPDIR/same" >out; stat -c %a "$ROOST_SCRATCH" >>out',
            args=["{n}"],
            sweep={"n": [1, 2]},
            label="{n}",
            outputs=["out"],
            pack=1,
            resources={"only_on": ["worker1"], "memory": "100MB", "time": "2m"},
        )
        journalled.run().succeeded()
        assert [(journalled.results / n / "out").read_text().split() for n in "12"] == [["1", "700"], ["2", "700"]]
