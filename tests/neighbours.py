"""Tasks for tests/projects/neighbours, which each do some of the things that code does to its surroundings."""

import random

from tests.support import ROOT

PROJECT = ROOT / "tests/projects/neighbours"
SEED = 20261229

_STRAY = """sh -c 'for n in $(seq 999); do echo late >"$1/late"; sleep 0.05; done' "$ROOST_SCRATCH/stray" "$PWD\""""
_OF_A_SHELL = [
    *(
        f'echo left >"{folder}/left"'
        for folder in (".", "..", "../..", "$HOME", "$TMPDIR", "$ROOST_APP", "$ROOST_APP/..")
    ),
    'mkdir -p "$TMPDIR/a/b" && touch "$TMPDIR/a/b/c" && chmod 500 "$TMPDIR/a/b" && chmod 0 "$TMPDIR/a"',
    "mkdir -p kept/inner && chmod 500 kept/inner kept",
    'mkfifo "$TMP/pipe"; ln -s / "$HOME/.everything"; touch .hidden "..odd name"',
    '[ -z "$MATLAB_PREFDIR" ] || echo left >"$MATLAB_PREFDIR/matlab.prf"',
    'echo changed >"$ROOST_APP/data.txt"',
    'cp -p "$ROOST_APP/data.txt" old && echo CHANGED >"$ROOST_APP/data.txt" && touch -r old "$ROOST_APP/data.txt"',
    'rm -f "$ROOST_APP/data.txt"',
    'chmod 600 "$ROOST_APP/data.txt"',
    'chmod 555 "$ROOST_APP"',
    'chmod 700 "$HOME" .',
    'rm -rf "$TMPDIR"',
    'rm -rf "$HOME" && ln -s "$PWD" "$HOME"',
    'mv found.txt "$TEMP/found.txt" && ln -s "$TEMP/found.txt" found.txt',
    *(f"{how} {_STRAY} >/dev/null 2>&1 &" for how in ("", "nohup", "setsid", "env -i setsid --fork")),
    f"( ({_STRAY} >/dev/null 2>&1 &) & )",
]
_OF_AN_INTERPRETER = [
    "setenv('LEFT', 'yes'); setenv('HOME', '/');",
    "shared = 1;",
    "assignin('base', 'gain', 2);",
    "setappdata(0, 'left', 1); set(0, 'UserData', 2);",
    "setpref('neighbour', 'left', 1);",
    "lsode_options('relative tolerance', 0.1); lsode_options('absolute tolerance', 0.1);",
    "svd_driver('gesdd'); fftw('planner', 'measure'); spparms('tight');",
    "save_precision(3); save_default_options('-text'); format('long');",
    "max_recursion_depth(99); string_fill_char('x'); pause('off');",
    "rand('seed', 42); randn('seed', 42);",
    "warning('off', 'all'); lastwarn('left');",
    "try, error('left'); catch, end",
    "umask(77);",
    "fopen([tempname() '.open'], 'w');",
    "put([tempdir() '/made.m'], 'x = 1;'); addpath(tempdir());",
    "put('made.m', 'x = 1;'); made;",
    "put([getenv('ROOST_APP') '/helper.m'], sprintf('function n = helper()\\nn = 2;\\nend\\n')); clear('helper');",
    "eval('function typed(), end');",
    "atexit('pwd');",
]
_LAST = {
    "any_code": [
        "exit(0);",
        "exit(3);",
        "kill(getpid(), 9);",
        "error('No good.');",
        "cd('/');",
        "restoredefaultpath(); clear('all');",
    ],
    "command": ["exit 3", "kill -KILL $$", "kill -TERM 0", "umask 77; ulimit -n 99; export LEFT=yes"],
    "plain_code": [],
}
_MENUS = {
    "any_code": _OF_AN_INTERPRETER + ["system('{}');".format(deed.replace("'", "''")) for deed in _OF_A_SHELL],
    "command": _OF_A_SHELL,
    "plain_code": ["temporary", "user", "above", "beside", "shipped", "own", "code", "seed", "state"],
}


def deeds_of_tasks(app, tasks):
    """By label. Every deed is some task's, and one task does nothing."""
    chance = random.Random(f"{SEED} {app}")
    menu = chance.sample(_MENUS[app], len(_MENUS[app]))
    last = [[deed] for deed in _LAST[app]] + [[]] * tasks
    return {f"task{n}": menu[n :: tasks - 1] + last[n] for n in range(tasks - 1)} | {"harmless": []}


def orders(labels, count):
    """In a random order and its reverse, each task comes both before and after each other one."""
    chance = random.Random(SEED)
    for _pair in range(count):
        order = chance.sample(sorted(labels), len(labels))
        yield from (order, order[::-1])


def campaign(app, deeds, labels, **settings):
    width = max(map(len, deeds.values()))
    nothing = {"plain_code": "own", "command": ":"}.get(app, ";")
    padded = {label: [nothing] * (width - len(deeds[label])) + deeds[label] for label in labels}
    return {
        "app": app,
        "tasks": [{"name": label, **{f"d{k}": deed for k, deed in enumerate(padded[label])}} for label in labels],
        "label": "{name}",
        "args": [f"{{d{k}}}" for k in range(width)],
        "outputs": ["found.txt"],
        "seed": SEED,
        **settings,
    }
