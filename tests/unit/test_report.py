import csv
import io
import json
import math
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.spec import fields
from plugins.plugin_utils.report import write_report
from plugins.plugin_utils.report.table import task_table
from plugins.plugin_utils.report.usage import fitting_request, usages
from tests.report_data import summary_of, sweep, task

REQUESTED = {"cpus": 4, "memory_mb": 4096, "seconds": 600}


def saved_table(folder, rows):
    write_report(folder, summary_of(rows), rows)
    with (folder / "tasks.csv").open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def page_of(folder, rows, **changes):
    return write_report(folder, summary_of(rows, **changes), rows).read_text("utf-8")


def test_the_summary_is_saved_as_given(tmp_path):
    summary = summary_of([], campaign="\xe9 \udc80 \\\ud800 \0")
    assert write_report(tmp_path, summary, []) == tmp_path / "report.html"
    assert json.loads((tmp_path / "summary.json").read_bytes()) == summary
    assert {path.name for path in tmp_path.glob("[!.]*")} == {"summary.json", "tasks.csv", "report.html"}


def test_the_table_has_parameters_then_collected_values_then_outcomes(tmp_path):
    rows = [task("a", params={"n": 1.0, "on": True}, collected={"p": 0.5}), task("b", "pending", params={"v": [1, 2]})]
    saved_table(tmp_path, rows)
    assert (tmp_path / "tasks.csv").read_text().splitlines() == [
        "label,n,on,v,p,state,cause,worker,scheduler_id,attempts,seconds,cpu_seconds,memory_mb,seed,logs,detail",
        "a,1,true,,0.5,verified,,,,,,,,,,",
        'b,,,"[1,2]",,pending,,,,,,,,,,',
    ]


def test_names_that_clash_get_prefixes(tmp_path):
    row = task("a", seed=1, params={"params.seed": 2, "seed": 3, "n": 4}, collected={"n": 5, "label": 6})
    (saved,) = saved_table(tmp_path, [row])
    expected = {"seed": 1, "params.seed": 2, "params.params.seed": 3, "n": 4, "collected.n": 5, "collected.label": 6}
    assert {title: int(saved[title]) for title in expected} == expected


@pytest.mark.parametrize("others", [[], ["text"]])
def test_doubles_come_back_exactly(tmp_path, others):
    doubles = [0.1 + 0.2, -0.0, -1e-20, 5e-324, -1.7976931348623157e308, 1e22, 3.0, math.inf, -math.inf, math.nan]
    saved = saved_table(tmp_path, [task("t", collected={"x": x}) for x in doubles + others])
    texts = [row["x"] for row in saved[: len(doubles)]]
    assert [float(text).hex() for text in texts] == [x.hex() for x in doubles]
    assert texts[-4:] == ["3", "Inf", "-Inf", "NaN"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t1", "\r1", " =1", "\n=1"])
def test_a_formula_stays_text_in_cells_and_headers(tmp_path, text):
    saved = saved_table(tmp_path, [task(text, params={text: text}), task("b", params={text: -1})])
    assert [(row["label"], row[f"'{text}"]) for row in saved] == [(f"'{text}", f"'{text}"), ("b", "-1")]


def test_odd_text_survives_in_the_table(tmp_path):
    (saved,) = saved_table(tmp_path, [task('a,"b"\r\n\xe9\x1b\0', detail="\udc80")])
    assert (saved["label"], saved["detail"]) == ('a,"b"\r\n\xe9\x1b\0', "\\udc80")


@pytest.mark.parametrize(
    ("states", "ok", "verdict"),
    [
        (["verified"], True, "Passed: 1 of 1 task verified"),
        (["verified", "failed", "excluded"], True, "Passed: 1 of 2 tasks verified"),
        (["verified", "failed"], False, "Failed: 1 of 2 tasks verified"),
        (["pending"], False, "Failed: 0 of 1 task verified"),
        (["pending"], True, "Not finished: 0 of 1 task verified"),
        (["cancelled"], True, "Not finished: 0 of 1 task verified"),
        (["excluded"], True, "No task to run"),
    ],
)
def test_the_verdict(tmp_path, states, ok, verdict):
    assert f"<h1>{verdict}</h1>" in page_of(tmp_path, [task("t", state) for state in states], ok=ok)


def test_a_thousand_messages_of_one_cause_are_one_short_problem(tmp_path):
    rows = [task(f"t{n}", "failed", cause="error", detail=f"Message {n}") for n in range(1000)]
    problems = re.search('id="problems">(.*?)</section>', page_of(tmp_path, rows), re.DOTALL)[1]
    assert problems.count("<h3") == 1
    assert "1,000 tasks" in problems
    assert re.findall("Message [0-9]+", problems) == ["Message 0", "Message 1", "Message 2"]


def _table(rows):
    return task_table(rows, io.BytesIO())[0]


@pytest.mark.parametrize("most_codes", [200_000, 2])
def test_rows_that_come_in_chunks_give_the_same_table(tmp_path, monkeypatch, most_codes):
    rows = [task("first", "pending"), *sweep(120, 3), task("last", params={"late": "=1", "n": "text", "state": 2})]
    whole = write_report(tmp_path / "whole", summary_of(rows), rows)
    monkeypatch.setattr("plugins.plugin_utils.report.table._CHUNK_ROWS", 7)
    monkeypatch.setattr("plugins.plugin_utils.report.page._MOST_CODES", most_codes)
    chunked = write_report(tmp_path / "chunked", summary_of(rows), dict(enumerate(rows)).values())

    def columns(page):
        for column in map(json.loads, re.findall(r'<script type="application/json">(.*?)</script>', page.read_text())):
            values = column.pop("values")
            codes = column.pop("codes", range(len(values)))
            yield column, [values[code] for code in codes]

    assert list(columns(chunked)) == list(columns(whole)) != []
    assert chunked.with_name("tasks.csv").read_bytes() == whole.with_name("tasks.csv").read_bytes()


def test_every_measured_task_is_in_one_bar():
    table = _table([*sweep(300, 3), task("over", memory_mb=9000, seconds=0, cpu_seconds=0), task("x", "pending")])
    assert [sum(usage.bars()) for usage in usages(table, REQUESTED)] == [301, 300, 301]


@pytest.mark.parametrize(
    ("other", "line"),
    [
        (task("b", "pending"), "{cpus: 2, memory: 1.5GB, time: 3m}"),
        (task("b", "failed", cause="runtime_missing"), "{cpus: 2, memory: 1.5GB, time: 3m}"),
        (task("b", "failed", cause="time_limit", seconds=600), "{cpus: 2, memory: 1.5GB, time: 20m}"),
        (task("b", "failed", cause="memory_limit"), "{cpus: 2, memory: 8GB, time: 3m}"),
    ],
)
def test_the_fitting_request_allows_for_tasks_stopped_at_a_limit(other, line):
    table = _table([task("a", seconds=100, cpu_seconds=205, memory_mb=1000), other])
    assert fitting_request(table, REQUESTED) == f"resources: {line}"


def test_what_was_not_measured_is_not_fitted():
    assert fitting_request(_table([task("a", "failed", seconds=1)]), REQUESTED) is None
    assert fitting_request(_table([task("a")]), REQUESTED) is None
    brief = _table([task("a", seconds=0.1, cpu_seconds=2)])
    assert fitting_request(brief, REQUESTED) == "resources: {cpus: 4, memory: 4GB, time: 1m}"


@given(st.floats(1, 1e7), st.floats(0.001, 1e7))
def test_roost_reads_the_fitting_request_and_it_has_headroom(megabytes, seconds):
    line = fitting_request(_table([task("a", memory_mb=megabytes, seconds=seconds)]), REQUESTED)
    resources = yaml.safe_load(line)["resources"]
    assert 1.2 * megabytes < fields.megabytes(resources["memory"], "") <= 2 * megabytes + 128
    assert 1.4 * seconds < fields.seconds(resources["time"], "") <= 2.25 * seconds + 60
