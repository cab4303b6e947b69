"""Whenever a result stays up to date through edits of public code, running its task anew gives the same result.

The code is David Legland's MatGeom, as Debian packages it.
"""

import random
import re
import shutil
from pathlib import Path

import pytest

from plugins.module_utils.model.keys import CODE, CodePart
from plugins.module_utils.model.records import Record, State
from plugins.module_utils.model.tasks import Dependencies
from plugins.module_utils.reconcile.adoption import adopt, with_uncounted_code
from tests.doubles.trees import write
from tests.support import run

FILES = {
    "outline.m": "function p = outline()\n% A star.\np = circleToPolygon([1 2 3], 9) .* repmat([1; 2; 3], 3, 2);\nend",
    "Shape.m": "classdef Shape\nproperties\nk = 2;\nend\nmethods\nfunction y = area(s)\n"
    "y = s.k * polygonArea(outline());\nend\nend\nend",
    "@ring/ring.m": "function r = ring()\nr = class(struct('k', 3), 'ring');\nend",
    "@ring/length.m": "function y = length(r)\ny = r.k * polygonLength(outline());\nend",
    "+shapes/middle.m": "function y = middle()\ny = 2 * polygonCentroid(outline());\nend",
    "settings.m": "scale = 2;\nshift = polygonCentroid(outline());",
    "local_handle.m": "function h = local_handle()\nh = @inner;\nend\nfunction y = inner(p)\n"
    "y = 2 * polygonArea(p);\nend",
    "points.csv": "1,2\n4,1\n3,5\n",
}
# Each entry's code and argument.
ENTRIES = {
    "call": ("y = [polygonArea(outline()), shapes.middle()];", ""),
    "feval": ("y = feval(['polygon' x], outline());", "Centroid"),
    "eval": ("eval(sprintf('y = polygon%s(outline());', x));", "Length"),
    "name in an argument": ("y = cellfun(x, {outline()}, 'UniformOutput', false){1};", "polygonCentroid"),
    "handles in a file": ("s = load('handles.mat'); y = [s.named(outline()), s.anonymous(outline())];", ""),
    "classes": ("y = [area(Shape()), length(ring())];", ""),
    "script": ("settings; h = local_handle(); y = scale * shift + h(outline());", ""),
    "data": ("y = polygonArea(csvread(fullfile(fileparts(mfilename('fullpath')), x)));", "points.csv"),
    "own text": ("y = [sum(fileread([mfilename('fullpath') '.m'])), sum(fileread(which('outline')))];", ""),
    "text by an argument": ("f = fopen(x); y = sum(fread(f));", "outline.m"),
    "help": ("y = feval(x, 'outline');", "length_of_help"),
}
SLOW = ("feval", "name in an argument", "handles in a file")
LIKELY = [
    *FILES,
    "main.m",
    *(f"polygons2d/polygon{name}.m" for name in ("Area", "Centroid", "Length")),
    "geom2d/circleToPolygon.m",
]


def comment(text, draw):
    lines = text.splitlines()
    at = draw.randrange(1, len(lines) + 1)
    return "\n".join([*lines[:at], draw.choice(["% it's new", "", "%{\nerror('no');\n%}"]), *lines[at:], ""])


def comment_after_code(text, draw):
    return _at_random(r";$", "; % 100% 'new'", text, draw)


def line_ends(text, draw):
    return "\r\n".join([*text.splitlines(), ""])


def arithmetic(text, draw):
    return _at_random(
        r"(?<![\w.])\d(?![\w.])| [-+*/] ", lambda old: f"{old}1" if old.isdigit() else f"{old}2 + ", text, draw
    )


def every_result(text, draw):
    return re.sub(r"(?m)^( *\w+ *= )([^%;'\n]*);", rf"\1(\2) * {draw.randrange(2, 9)};", text)


def _at_random(pattern, new, text, draw):
    in_code = [
        found
        for found in re.finditer(pattern, text, re.MULTILINE)
        if not re.search("[%#]", text[: found.start()].rpartition("\n")[2])
    ]
    if not in_code:
        return text
    found = draw.choice(in_code)
    return text[: found.start()] + (new(found[0]) if callable(new) else new) + text[found.end() :]


@pytest.fixture
def source(bench):
    (library,) = Path("/usr/share/octave/packages").glob("matgeom-*")
    folder = bench.project / "src"
    for part in ("geom2d", "polygons2d", "utils"):
        shutil.copytree(library / part, folder / part, ignore=shutil.ignore_patterns("doc-cache", "PKG_*"))
    for name, text in FILES.items():
        write(folder / name, text)
    handles = "named = @polygonCentroid; anonymous = @(p) polygonLength(p); save -binary handles.mat named anonymous"
    run("octave-cli", "--norc", "--eval", handles, cwd=folder).succeeded()
    bench.app["runtime"] = "octave"
    assert len(list(folder.rglob("*.m"))) >= 200
    return folder


@pytest.mark.parametrize("entry", [pytest.param(each, marks=[pytest.mark.long] * (each in SLOW)) for each in ENTRIES])
def test_a_result_that_stays_is_what_the_task_would_give(bench, source, entry):
    code, argument = ENTRIES[entry]
    if entry == "help":
        write(source / "length_of_help.m", "function y = length_of_help(name)\ny = sum(get_help_text(name));\nend")
    bench.code("main", f"{code}\nprintf('%.17g ', y);", arguments="x")
    bench.campaign["args"] = [argument]
    bench.build()
    result = bench.printed()
    record = Record("main", State.VERIFIED, bench.key(), "", "", 1)
    for app in re.findall(r"job uncounted (\w+)", (bench.scratch / "delivered/logs/marks").read_text()):
        record = with_uncounted_code(record, app)

    draw, kept, refused = random.Random(entry), 0, 0
    others = sorted(str(path.relative_to(source)) for path in source.rglob("*.m"))
    for name in [*draw.sample(LIKELY, len(LIKELY)), *draw.sample(others, 3)]:
        before = (source / name).read_bytes()
        edits = [draw.choice([comment, comment_after_code, line_ends, arithmetic]), every_result]
        edits = edits if name.endswith(".m") else [arithmetic]
        for edit in edits:
            (source / name).write_bytes(edit(before.decode("latin-1"), draw).encode("latin-1"))
            (spec,) = bench.specs(dry_run=True)
            if (adopted := adopt(record, spec.desired, Dependencies(), None)).key == spec.key:
                kept += spec.key != record.key
                record, before = adopted, (source / name).read_bytes()
            else:
                refused += 1
                (source / name).write_bytes(before)

    # Every edit that has left the result up to date is still there.
    bench.build()
    assert bench.printed() == result
    assert refused
    assert kept or entry in ("own text", "text by an argument", "help")


def test_a_file_that_the_engine_calls_counts_if_it_cannot_be_watched(bench):
    bench.app["runtime"] = "octave"
    bench.code("main", "disp(range([1 5]))")
    bench.code("unused", "")
    printed, counted = set(), set()
    for value in (1, 2):
        write(bench.project / "src/min.m", f"function y = min(x, n = abs({value}))\ny = n;\nend")
        bench.build()
        printed.add(bench.printed())
        counted.add(CodePart.read(bench.key()[CODE]).counted)
    assert len(printed) == len(counted) == 2
