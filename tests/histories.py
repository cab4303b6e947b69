"""Seeded histories of a project with three campaigns, in which the user, the jobs and the disk do as they like."""

import shutil
import time

from tests.simulation import WORKERS


def campaigns(chance):
    def common():
        return {
            "pack": chance.choice([1, 1, 2, 3]),
            "resources": {"memory": chance.choice(["1GB", "1GB", "2GB"]), "time": "1m"},
            "allow_failed": chance.choice([0, 1, "100%"]),
            **chance.choice([{}, {}, {}, {"abort_after_failures": 2}, {"max_running": 2}, {"recompute": "never"}]),
            **chance.choice([{}, {}, {}, {"fail_on_output": ["never printed"]}]),
        }

    sweep, excluded = {"n": list(range(chance.choice([4, 7, 8])))}, chance.choice([{}, {}, {"exclude": {"n=1": "why"}}])
    return {
        "first": {"sweep": sweep, "args": ["{n}", chance.choice("xxy")], **excluded, **common()},
        "second": {"sweep": sweep, "args": ["{n}"], "needs": [{"campaign": "first", "match": ["n"]}], **common()},
        "last": {"needs": ["second", "first"], **common()},
    }


def history(simulation, chance, length):
    """Yield the outcome of each step."""
    scheduler, clock = simulation.scheduler, time.time() - 3600
    bad_worker, bad_tasks = (
        chance.choice([None, "w2"]),
        chance.choice([(), ("first/n=2",), ("first/n=0", "second/n=3")]),
    )
    simulation.campaigns = campaigns(chance)
    yield simulation.run()
    for _turn in range(length):
        for name in scheduler.queued():
            clock += 1
            event, worker = chance.random(), chance.choice(WORKERS)
            if event < 0.5:
                fails = scheduler.tasks[name] if worker == bad_worker else bad_tasks
                scheduler.deliver(name, worker, began=clock, fails=fails, output=chance.choice([str, str, str.upper]))
            elif event < 0.55 or scheduler.jobs[name].state.value == "leaving":
                del scheduler.jobs[name]
            elif event < 0.65:
                cause = chance.choice(["held", "held_by_person", "out_of_memory", "time_limit", "input_transfer"])
                scheduler.set_state(name, "held", cause=cause, reason="why")
            elif event < 0.85:
                scheduler.set_state(name, chance.choice(["running", "running", "idle"]))
        results = sorted(simulation.workspace.all_results.glob("*/*"))
        if results and chance.random() < 0.15:
            shutil.rmtree(chance.choice(results))
        event = chance.random()
        if event < 0.08:
            name = chance.choice(list(simulation.campaigns))
            new = campaigns(chance)
            simulation.campaigns[name] = new[name]
            for each in ("first", "second"):
                simulation.campaigns[each]["sweep"] = new[each]["sweep"]
        elif event < 0.11:
            simulation.edit_code(chance.choice("12"))
        elif event < 0.15:
            simulation.cancel(chance.choice([None, ["n=3"]]))
        if event < 0.11 or event > 0.8:
            options = [{}, {}, {"retry_failed": True}, {"dry_run": True}, {"labels": ["n=2"]}, {"max_recompute": 0}]
            yield simulation.run(**chance.choice(options))
        else:
            yield simulation.step()
