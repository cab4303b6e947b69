"""Octave's tasks take turns in one folder, and must not be able to tell."""

WRITE = "put('out', 'mine');"
DEEDS = {
    "exit": WRITE + "exit(0);",
    "gone": "rmdir(pwd());",
    "plain": WRITE + "put('.hidden', '');",
    "late": "system('(sleep 0.5; printf mine >out) &');",
    "later": "system('sleep 0.5; printf mine >out', false, 'async');",
    "link": "put('real', 'mine'); symlink([pwd() '/real'], 'out');",
    "folder": "mkdir('sub'); put('sub/x', '');" + WRITE,
    "code": "put('made.m', 'x = 1;'); made;" + WRITE,
    "path": WRITE + "restoredefaultpath(); clear('all');",
    "away": WRITE + "cd('/');",
    "last": "pause(1.5);" + WRITE,
}


def test_each_task_starts_alone_and_keeps_what_it_left(bench):
    bench.variables["default_runtime"] = "octave"
    bench.code("main", "fprintf('%d', numel(dir('.'))); eval(what);", arguments="what")
    bench.code("put", "stream = fopen(file, 'w'); fputs(stream, text); fclose(stream);", arguments="file, text")
    bench.campaign |= {"args": ["{what}"], "label": "{name}", "outputs": ["out"]}
    bench.campaign["tasks"] = [{"name": name, "what": what} for name, what in DEEDS.items()]
    bench.build()
    endings = bench.job()
    assert [(ending.problem, ending.printed) for ending in endings] == [(None, "2")] * len(DEEDS)
    left = {task["name"]: bench.scratch / f"delivered/tasks/{k}/out" for k, task in enumerate(bench.campaign["tasks"])}
    assert {name: file.read_text() for name, file in left.items() if file.exists()} == dict.fromkeys(
        DEEDS.keys() - {"gone"}, "mine"
    )
