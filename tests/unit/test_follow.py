"""The follower's loop, with a scheduler in memory."""

import gc
import weakref

from plugins.module_utils.reconcile import follow
from plugins.module_utils.reconcile.result_store import ResultStore
from tests.simulation import Simulation


def test_a_follower_keeps_nothing_of_its_earlier_steps(tmp_path, monkeypatch):
    simulation = Simulation(tmp_path, c={"sweep": {"n": [1, 2, 3, 4]}, "args": ["{n}"], "pack": 1})
    simulation.run()
    scheduler, workspace = simulation.scheduler, simulation.workspace
    stores, alive, place = weakref.WeakSet(), [], ResultStore.place

    def end_a_job(store):
        stores.add(store)
        alive.append(len(stores))
        for name in scheduler.queued()[:1]:
            scheduler.deliver(name)
        place(store)

    monkeypatch.setattr(ResultStore, "place", end_a_job)
    monkeypatch.setattr(follow, "open_scheduler", lambda name, workspace: scheduler)
    scheduler.signs_of_life = lambda folder: len(scheduler.jobs)
    workspace.follower.mkdir(exist_ok=True)
    (workspace.follower / "appointed").write_text("tag")
    gc.disable()
    try:
        assert follow.follow(simulation.home, workspace, scheduler.name, "tag") == 0
    finally:
        gc.enable()
    assert alive == [1] * 5
