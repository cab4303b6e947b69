"""Made-up campaigns, in the form that write_report takes."""

import random
from collections import Counter

STATES = ("verified", "failed", "pending", "blocked", "cancelled", "excluded")
START = 1_800_000_000.0


def task(label, state="verified", **fields):
    return {"label": label, "params": {}, "state": state, **fields}


def summary_of(rows, **changes):
    states = Counter(row["state"] for row in rows)
    problems = [
        {"remedy": "Mend it.", "kind": row.get("detail")}
        | {key: row.get(key) for key in ("label", "cause", "detail", "logs")}
        for row in rows
        if row.get("cause")
    ]
    return {
        "campaign": "sweep",
        "ok": not problems,
        "tasks": len(rows),
        **{state: states[state] for state in STATES},
        **dict.fromkeys(("stale", "running", "idle", "allowed_failed", "submitted", "jobs"), 0),
        "results_dir": "/results/sweep",
        "scheduler_ids": [],
        "checked": [],
        "problems": problems,
        "notices": [],
        "requested": {"cpus": 2, "memory_mb": 4096, "seconds": 600},
        **changes,
    }


def sweep(tasks, workers):
    """Every field is filled, and each hundredth task has failed with a message of its own."""
    chance = random.Random(1)
    free = [START + chance.uniform(0, 60) for _worker in range(workers)]
    rows = []
    for n in range(1, tasks + 1):
        worker, seconds = n % workers, chance.uniform(20, 90)
        row = task(
            f"n={n}",
            params={"n": n, "rate": n % 7 / 8, "method": ("fast", "exact")[n % 2]},
            collected={"score": chance.gauss(0, 1)},
            worker=f"node{worker}",
            scheduler_id=f"41.{n}",
            attempts=1,
            seed=chance.getrandbits(32),
            started=free[worker],
            seconds=seconds,
            cpu_seconds=seconds * chance.uniform(0.7, 1),
            memory_mb=chance.gauss(900, 120),
            logs=f"/roost/study/jobs/20270115-080000/{n}",
        )
        if n % 100 == 0:
            row |= {"state": "failed", "cause": "wrong_result", "detail": f"n: expected {n}, found 0", "collected": {}}
        free[worker] += seconds
        rows.append(row)
    return rows
