from plugins.plugin_utils.console import closing_lines, id_ranges


def test_a_thousand_tasks_with_one_cause_print_as_one_problem():
    problem = {"cause": "error", "kind": "f.m line 3", "remedy": "Mend it.", "logs": "/logs"}
    summary = {
        **dict.fromkeys(("verified", "pending", "blocked", "cancelled", "excluded", "stale", "submitted", "jobs"), 0),
        **{name: [] for name in ("checked", "notices", "scheduler_ids")},
        "campaign": "c",
        "tasks": 1000,
        "failed": 1000,
        "allowed_failed": 0,
        "results_dir": "/results",
        "problems": [{"label": f"t{number}", "detail": f"no file {number}", **problem} for number in range(1000)],
    }
    assert closing_lines(summary, None) == [
        "Campaign c: 0 of 1,000 tasks verified, 1,000 failed, 0 pending; 0 submitted by this run",
        "  problem  error, in 1,000 tasks (t0, t1, t2 and 997 more): no file 0",
        "  remedy   Mend it.",
        "  logs     /logs",
        "  results  /results",
    ]


def test_runs_of_job_ids_are_shortened():
    assert id_ranges(["7.0", "7.1", *(f"8.{number}" for number in range(12)), "8.20"]) == "7.0, 7.1, 8.0 to 8.11, 8.20"
