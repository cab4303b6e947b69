import csv

from plugins.plugin_utils.console import closing_lines
from plugins.plugin_utils.report import write_report

PROBLEM = {"cause": "error", "detail": "<script>{{ 6 * 7 }}", "remedy": "Mend it.", "logs": "/logs"}
SUMMARY = {
    "campaign": "c",
    "tasks": 1000,
    "verified": 0,
    "failed": 1000,
    "pending": 0,
    "submitted": 0,
    "results_dir": "/results",
    "checked": [],
    "problems": [{"label": f"t{number}", **PROBLEM} for number in range(1000)],
}


def test_text_stays_text_in_the_page_and_the_table(tmp_path):
    row = {"label": "=1+1", "params": {"state": 'a,"b"\n<i>', "x": -0.5}, "state": "failed", "attempts": 1}
    page = write_report(tmp_path, SUMMARY, [row]).read_text()
    assert "&lt;script&gt;{{ 6 * 7 }}" in page
    assert "<i>" not in page
    with (tmp_path / "tasks.csv").open(newline="") as stream:
        (saved,) = csv.DictReader(stream)
    assert saved.items() >= {"label": "'=1+1", "params.state": 'a,"b"\n<i>', "x": "-0.5", "state": "failed"}.items()


def test_a_thousand_tasks_with_one_problem_print_it_once():
    assert closing_lines(SUMMARY, None) == [
        "Campaign c: 0 of 1,000 tasks verified, 1,000 failed, 0 pending; 0 submitted by this run",
        "  failed   t0, t1, t2 and 997 more: <script>{{ 6 * 7 }}",
        "  remedy   Mend it.",
        "  logs     /logs",
        "  results  /results",
    ]
