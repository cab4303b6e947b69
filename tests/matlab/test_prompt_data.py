"""The data that +roost sends and tracks for a call. No task runs."""

import pytest

from tests.doubles.trees import write
from tests.prompt_client import Client
from tests.prompting import text


@pytest.fixture
def client(tmp_path):
    return Client(tmp_path)


def test_the_data_that_code_and_values_name_is_attached(client):
    for name in ("atlas.mat", "s1.csv", "s2.csv", "raw/a.bin", "raw/b.bin", "notes.txt", "big/x", "kit/table.txt"):
        write(client.folder / name, name)
    write(client.top / "far/more.dat", "")
    write(
        client.folder / "kit/read.m",
        "function y = read()\nload(fullfile(fileparts(mfilename('fullpath')), 'table.txt'));",
    )
    client.write(
        fit="function fit(k, own)\nload atlas\ncsvread(sprintf('s%d.csv', k)); dir('big'); read();\nload('/d/t.mat');"
    )
    options = f"'Ignore', 'big', 'AttachedFiles', {text(client.top / 'far/more.dat')}"
    job = client.job(f"roost.map(@fit, 0, 1:2, {{'raw/a.bin', struct('scan', '/d/b.nii')}}, {options})", "addpath kit")
    assert client.files("files") - {"roost_none_0", "table.txt"} == {
        "atlas.mat",
        "s1.csv",
        "s2.csv",
        "raw/a.bin",
        "more.dat",
    }
    assert "1_kit/table.txt" in client.files("src")
    assert [(row["input1"], row["path1"]) for row in client.rows()] == [
        ("raw/a.bin", "-"),
        ("roost_none_0", "/d/b.nii"),
    ]
    assert {"literal": "/d/t.mat"} in job.campaign["args"]
    assert "Attaching atlas.mat" in client.output


@pytest.mark.parametrize(
    ("body", "argument", "expected"),
    [
        ("dir(fullfile('..', 'raw', '*.csv'))", "1", "raw/a.csv raw/é1.csv"),
        ("root = '..'; dir([root '/raw/a*.csv'])", "1", "raw/a.csv"),
        ("load(fullfile ('..', ...\n 'raw', sprintf('é%d.csv', x + 1)))", "1", "raw/é1.csv"),
        ("load([pwd '/../raw/b.txt'])", "1", "raw/b.txt"),
        (
            "up = fileparts(pwd); name = 'b'; load(strcat(up, filesep, 'raw', filesep(), name, '.txt'))",
            "1",
            "raw/b.txt",
        ),
        ('load(".." + "/raw/" + x + ".txt")', "1", "raw/b.txt"),
        ("for kind = {'a.csv', 'b.txt'}, load(fullfile('..', 'raw', kind{1})); end", "1", "raw/a.csv raw/b.txt"),
        ("load(fullfile(x.root, 'raw', 'b.txt'))", "struct('root', '..')", "raw/b.txt"),
        ("load(fullfile('..', x))", "'top.txt'", "top.txt"),
        ("load([x '.csv'])", "'../raw/a'", "raw/a.csv"),
        ("cd ..\nload('top.txt')", "1", "top.txt"),
        ("load('~/raw/b.txt')", "1", "roost_home/raw/b.txt"),
        ("dir(fullfile(getenv('HOME'), 'raw', '?1.csv'))", "1", "roost_home/raw/é1.csv"),
        ("dir(x)", "'*.dat'", "own.dat"),
        ("dir('*.*')", "1", "own.dat"),
        ("found = dir", "1", "own.dat"),
        ("cellfun(@(dir) load(dir), x.dir)", "1", ""),
        ("dir(x)", "'.'", "own.dat"),
        ("top = '..'; dir(fullfile(top, 'r*'))", "1", "raw/a.csv raw/é1.csv raw/b.txt"),
        ("near('top.txt');\nend\nfunction near(name)\nload(fullfile('..', name))", "1", "top.txt"),
        ("if ~strcmp(x, '..'), load(fullfile(x, 'top.txt')); load(fullfile('..', x)); end", "1", ""),
    ],
)
def test_a_name_is_followed_however_the_code_joins_it(client, body, argument, expected):
    for name in ("raw/a.csv", "raw/é1.csv", "raw/b.txt", "top.txt", "other/a.csv", "my study/own.dat"):
        write(client.top / name, name)
    client.write(fit=f"function fit(x)\n{body};\nend")
    client.job(f"roost.batch(@fit, 0, {{{argument}}})", f"setenv('HOME', {text(client.top)});")
    assert client.files("files") == set(expected.split())


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("@(k) load(['/lab/raw/s' num2str(k) '.txt']), 1, {1}", "/lab/raw/s*.txt"),
        ("@(k) load(sprintf('/lab/r[1]/s%02d.txt', k)), 1, {1}", "/lab/r*1]/s*.txt"),
        ("@() load('/lab/raw/m'), 1", "/lab/raw/m.mat"),
        ("@() load(fullfile('/lab', 'raw', 'b.txt')), 1", "/lab/raw/b.txt"),
        ("@(name) load(fullfile('/lab', name)), 1, {'b.txt'}", "/lab/b.txt"),
        ("@(top) load(fullfile(top, 'b.txt')), 1, {'/lab'}", "/lab/b.txt"),
        ("@(stem) load([stem '_mask.nii']), 1, {'/lab/raw/s1'}", "/lab/raw/s1_mask.nii"),
        ("@() dir('/lab'), 1", "/lab/."),
        ("@(k) load([stem num2str(k) '.txt']), 1, {1}", "/lab/raw/t*.txt"),
    ],
)
def test_an_absolute_path_is_tracked_however_the_code_joins_it(client, call, expected):
    paths = [
        each["literal"] for each in client.job(f"roost.batch({call})", "stem = '/lab/raw/t';").campaign["args"][4:]
    ]
    assert expected in paths
    assert not {"/lab", "/lab/", "/lab/*"}.intersection(paths)


def test_a_toolbox_gets_its_own_data_and_names_none_of_the_users_by_chance(client):
    for name in ("kit/maps/atlas.nii", "kit/unused/x", "bin/secret", "my study/other.txt", "my study/ends "):
        write(client.top / name, name)
    calls = "".join(f"part{number}(); " for number in range(40))
    for number in range(40):
        write(
            client.top / f"kit/part{number}.m", "cd(x); load(fullfile(home(), 'maps', 'atlas.nii')); y = {'bin', ' '};"
        )
    write(client.top / "kit/home.m", "function y = home()\ny = fileparts(mfilename('fullpath')); go('..', '~');")
    write(client.top / "kit/fit.m", f"function fit(stem, name)\n{calls}load([stem '_mask.nii']);")
    before = f"addpath ../kit; setenv('HOME', {text(client.top)});"
    job = client.job("roost.batch(@fit, 0, {'/lab/raw/s1', 'ends '})", before)
    assert client.files("files") == {"ends "}
    assert {name for name in client.files("src") if not name.endswith(".m")} == {"1_kit/maps/atlas.nii"}
    assert {"literal": "/lab/raw/s1_mask.nii"} in job.campaign["args"]


AROUND = (
    "raw/a.csv raw/b.txt top.txt lib/secret other.csv "
    "study/go.m study/s1.img study/s1.hdr study/s10.hdr study/rsub7.mat study/old.mat study/c.csv study/data/d.txt"
).split()
# Each text is one that a file of the user's has too, and none is used as a path from a folder of theirs.
BY_CHANCE = """function y = by_chance(x, job)
y = {'lib', 'data', '.mat', '.hdr', '*.m', sprintf('%s.mat', x), job.dir}; y = job.dir;
uigetfile('*.csv'); exist('data', 'var'); load(x, 'old'); load([x '.mat']); load(fullfile(pwd, [x '.mat']));
dir(fullfile(x, '*.csv')); cd(fullfile(x, 'lib')); mark('..', '~'); [~, dir] = fileparts(x); y = dir;
function y = mark(kind, other)
y = strcmp(kind, other);
"""


def toolbox_call(client, call, **functions):
    """The call reaches a toolbox of these functions, and of enough others."""
    for name in AROUND:
        write(client.top / name.replace("study/", "my study/"), name)
    others = {f"part{number}": f"function part{number}()\npart{number + 1}(); by_chance();" for number in range(40)}
    for name, code in {**others, "by_chance": BY_CHANCE, **functions}.items():
        write(client.top / f"kit/{name}.m", code + "\npart0();")
    return client.job(call, f"addpath ../kit; setenv('HOME', {text(client.top)});")


SCAN = "dir(fullfile(%s, 'raw', '*.csv'));"
HANDED = {
    "returned": {"fit": f"function fit()\n{SCAN % 'where()'}", "where": "function top = where()\ntop = TOP;"},
    "argument": {
        "fit": "function fit()\nby_chance(1, TOP); pass(2, TOP);",
        "pass": "function pass(varargin)\nfeval(@scan, varargin{2});",
        "scan": f"function scan(top)\nfrom = strtrim(top); {SCAN % 'from'}",
    },
    "field": {
        "fit": "function fit()\ncfg(1).paths.root = TOP; scan(cfg);",
        "scan": f"function scan(all)\n{SCAN % 'all(1).paths.root'}",
    },
    "option": {
        "fit": "function fit()\nsetpref('kit', 'root', TOP); scan();",
        "scan": "function scan()\n" + SCAN % "getpref('kit', 'root')",
    },
    "global": {
        "fit": "function fit()\nglobal ROOT\nROOT = TOP; scan();",
        "scan": f"function scan()\nglobal ROOT\n{SCAN % 'ROOT'}",
    },
    "script": {"fit": f"function fit()\nsettings;\n{SCAN % 'root'}", "settings": "root = TOP;"},
    "entered": {"fit": "function fit()\ncd(TOP); scan();", "scan": "function scan()\ndir('raw/*.csv');"},
    "helper": {
        "fit": "function fit()\n[~, path] = data_path('raw/*.csv'); dir(path);",
        "data_path": "function [ok, path] = data_path(name)\npath = fullfile(TOP, name);",
    },
}


@pytest.mark.parametrize("way", HANDED)
def test_a_folder_is_followed_through_a_toolbox(client, way):
    def sent(top):
        functions = {name: code.replace("TOP", top) for name, code in HANDED[way].items()}
        job = toolbox_call(client, "roost.batch(@fit, 0)", **functions)
        return client.files("files"), [each["literal"] for each in job.campaign["args"][4:]]

    assert sent("'..'")[0] == {"raw/a.csv"}
    assert sent("getenv('HOME')")[0] == {"roost_home/raw/a.csv"}
    assert "/lab/raw/*.csv" in sent("'/lab'")[1]


@pytest.mark.parametrize(
    ("call", "body", "expected"),
    [
        ("@fit, 0, {1}", "", ""),
        ("@() fit('..'), 0", SCAN % "x", "raw/a.csv"),
        ("@fit, 0, {'..'}", "load(fullfile(x, 'raw', 'b.txt'));", "raw/b.txt other.csv lib/secret"),
        ("@() fit(pwd), 0", "load(fullfile(x, 'data', 'd.txt'));", "data/d.txt c.csv"),
        ("@fit, 0, {1}", "dir('*.csv');", "c.csv"),
        ("@fit, 0, {1}", "scan('*.csv');\nfunction scan(pattern)\nls(pattern);", "c.csv"),
        ("@fit, 0, {1}", "cfg.from = 'data'; dir(cfg.from);", "data/d.txt"),
        ("@fit, 0, {1}", "c.in = 'data'; go(c);\nfunction go(c)\na = c.in; b = a; dir(b);", "data/d.txt"),
        ("@fit, 0, {1}", "load old", "old.mat"),
        ("@fit, 0, {1}", "cd(fileparts(pwd)); load top.txt", "top.txt"),
        ("@fit, 0, {1}", "dir(getenv('HOME'));", ""),
        ("@fit, 0, {1}", "load(['rsub' num2str(x) '.mat']);", "rsub7.mat"),
        ("@fit, 0, {'s1.img,1'}", "y = '.img';", "s1.img s1.hdr"),
        ("@(k) fit(['sub' num2str(k)]), 0, {7}", "", "rsub7.mat"),
        ("@fit, 0, {'../raw/a.img'}", "load([x '.csv']);", "raw/a.csv"),
    ],
)
def test_a_toolbox_names_the_users_files_only_where_it_uses_them(client, call, body, expected):
    toolbox_call(client, f"roost.batch({call})", fit=f"function fit(x)\n{body}")
    assert {name.removeprefix("roost_start/") for name in client.files("files")} == set(expected.split())


def test_a_folder_that_goes_too_far_to_follow_is_tried_with_every_end(client):
    steps = {f"step{n}": f"function step{n}(top)\nstep{n + 1}(top);\n" + "% long\n" * 160_000 for n in range(3)}
    scan = f"function step3(top)\n{SCAN % 'top'}"
    toolbox_call(client, "roost.batch(@fit, 0)", fit="function fit()\nstep0('..');", step3=scan, **steps)
    assert client.files("files") == {"raw/a.csv", "other.csv", "lib/secret"}


def test_a_word_that_goes_too_far_to_follow_counts(client):
    steps = {f"step{n}": f"function step{n}(from)\nstep{n + 1}(from);\n" + "% long\n" * 40_000 for n in range(2)}
    scan = "function step2(from)\ndir(from);"
    toolbox_call(client, "roost.batch(@fit, 0)", fit="function fit()\nstep0('data');", step2=scan, **steps)
    assert client.files("files") == {"data/d.txt"}


def test_a_toolbox_gets_a_field_that_it_lists_through_a_variable_and_numbered_files(client):
    write(client.folder / "7.mat", "")
    scan = "function scan(cfg)\nfrom = cfg.source; dir(from); load([num2str(cfg.k) '.mat']);"
    fit = "function fit()\nsettings.source = 'data'; scan(settings);"
    toolbox_call(client, "roost.batch(@fit, 0)", fit=fit, scan=scan)
    assert client.files("files") == {"data/d.txt", "7.mat"}


def test_a_toolbox_finds_its_data_above_its_folder(client):
    home = "function y = home()\ny = fileparts(mfilename('fullpath'));"
    toolbox_call(client, "roost.batch(@fit, 0)", fit=f"function fit()\n{SCAN % 'fileparts(home())'}", home=home)
    assert [name.partition("/")[2] for name in client.files("src") if not name.endswith(".m")] == ["raw/a.csv"]


def test_the_codes_own_folder_is_followed_into_a_toolbox(client):
    client.write(main="function main()\nfit(fileparts(mfilename('fullpath')));")
    toolbox_call(client, "roost.batch(@main, 0)", fit="function fit(x)\ndir(fullfile(x, 'data', '*.txt'));")
    assert {name for name in client.files("src") if not name.endswith(".m")} == {"1_mystudy/data/d.txt"}


def test_patterns_attach_and_ignore_by_any_letters(client):
    for name in ("é1.txt", "ü1.txt", "a.b", "ab.b", "raw/x.csv", "raw/deep/x.log", "raw/old1/y", "fit_old.m"):
        write(client.folder / name, "")
    options = "'AttachedFiles', {'é*.txt', '?.b'}, 'Ignore', {'*.log', 'raw/old?', '*_old.m'}"
    client.job(f"roost.batch(@() fit_old(dir('raw')), 1, {options})")
    assert client.files("files") == {"é1.txt", "a.b", "raw/x.csv"}
    assert client.files("src") == {"roost_prompt.m"}
