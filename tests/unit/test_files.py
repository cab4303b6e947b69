"""Tasks from the matches of `files`."""

import errno
import json
import os
import shutil

import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.spec.file_patterns import parse_files
from plugins.module_utils.store.manifest import FileManifest
from plugins.module_utils.store.orders import ProjectSnapshot
from plugins.module_utils.tasks.finding import find
from plugins.module_utils.tasks.own_results import refuse_results_on_host
from plugins.plugin_utils.local_project import load_project
from tests.file_lab import Lab, make
from tests.growing import values


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def test_each_match_is_a_task_with_its_captures_as_text_and_its_path(lab):
    make(lab.data, "b/ses-1/T1.nii", "007/ses-02/T1.nii", "007/ses-01/T1.nii", "007/ses-03/T2.nii", "README")
    tasks = list(lab.expansion("{subject}/ses-{session}/T1.nii", sweep={"k": [2, 1]}, args=["{scan}"]).tasks())
    assert [task.label for task in tasks[::2]] == [
        "subject=007,session=01,k=2",
        "subject=007,session=02,k=2",
        "subject=b,session=1,k=2",
    ]
    assert tasks[1].params == {"subject": "007", "session": "01", "scan": f"{lab.data}/007/ses-01/T1.nii", "k": 1}


@pytest.mark.parametrize(
    ("names", "pattern", "labels"),
    [
        ("sub-1/sub-1_T1 sub-1/sub-2_T1 sub-1/sub-1_x_T1", "sub-{s}/sub-{s}_T1", "s=1"),
        ("a_b_c/a_b.nii", "{s}_{t}/{s}.nii", "s=a_b,t=c"),
        ("sub-1/ sub-2/ sub-2.html", "sub-{s}/", "s=1 s=2"),
        ("sub-1/ sub-2.html", "sub-{s}", "s=1 s=2.html"),
        ("a.nii ._a.nii .b.nii a.nii~ Thumbs.db lost+found/ #a# ~$a.xlsx", "{s}", "s=a.nii"),
        (".a.nii b.nii", ".{s}.nii", "s=a"),
        ("x.nii p/y.nii p/q/z.nii .git/h.nii", "**/{s}.nii", "s=z s=y s=x"),
        ("p/q/T1 T1", "**/**/T1", "scan=T1 scan=p%2Fq%2FT1"),
        ("a/x_T1 b/y_T1 b/z_T1", "{s}/*_T1", "s=a s=b,scan=b%2Fy_T1 s=b,scan=b%2Fz_T1"),
        ("a.nii", "*.nii", "scan=a.nii"),
        ("a.nii", "./a.nii", "main"),
        ("r1 r22 rx", "r?", "scan=r1 scan=rx"),
        ("r1 r022 rx", "r{n:d}", "n=022 n=1"),
        ("r1 r022 rx", "r{n:03d}", "n=022"),
        ("x_y_z", "{a:w}_{b}", "a=x,b=y_z"),
        ("[a]+/(b).x [a]+/(b)_x", "[a]+/({s}).x", "s=b"),
    ],
)
def test_what_a_pattern_matches(lab, names, pattern, labels):
    make(lab.data, *names.split())
    assert lab.labels(pattern) == labels.split()


def test_odd_names_stay_text_and_are_tracked(lab):
    names = ["$(x) 'a\" b", "*", "a\nb", "{s}", "é,1=%"]
    make(lab.data, *(f"{name}.nii" for name in names))
    tasks = list(lab.expansion("{s}.nii", args=["{s}", "{scan}"]).tasks())
    assert sorted(task.arguments for task in tasks) == [[name, f"{lab.data}/{name}.nii"] for name in names]
    assert len(lab.converge()) == len(names)
    for name, label in (("a\nb", "s=a%0Ab"), ("*", "s=*")):
        (lab.data / f"{name}.nii").write_text("edited")
        assert lab.converge() == [f"c/{label}"]


def test_a_name_that_is_not_utf8_is_refused_until_it_is_ignored(lab):
    make(lab.data, "a.nii", os.fsdecode(b"caf\xe9.nii"))
    refusal = lab.refusal("{s}.nii")
    assert r"expected names in UTF-8, found caf\xe9.nii" in refusal
    assert 'ignore: ["caf?.nii"]' in refusal
    assert lab.labels(files={"scan": {"path": f"{lab.data}/{{s}}.nii", "ignore": ["caf?.nii"]}}) == ["s=a"]


@pytest.mark.parametrize(
    ("names", "pattern", "words"),
    [
        ("", "{s}/T1", "which lacks {s} and is empty. Is its disk mounted?"),
        ("raw/", "bids/sub-{s}/T1", "which lacks bids and has raw/."),
        ("a/anat/T1w b/anat/", "{s}/anat/T1", "as far as a/anat/, which lacks T1 and has T1w. It matches 2 folders"),
        ("1/2", "{s}/{s}", "In 1/2, a name that it has twice would have two values"),
        ("x_y_z", "{a}_{b}", "one reading of x_y_z, found that a may be 'x_y' or 'x'"),
        ("x_y_z", "*_{b}", "b may be 'z' or 'y_z'"),
        ("p/q/T1", "**/{s}/**/T1", "s may be 'q' or 'p'"),
    ],
)
def test_a_pattern_with_no_match_or_two_readings_says_why(lab, names, pattern, words):
    make(lab.data, *names.split())
    assert words in lab.refusal(pattern)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ("/d/{s}", "a name for each pattern"),
        ({"scan": {"s": None}}, "a pattern in quotes"),
        ({"scan": "/d/{s:.2f}"}, "{s:d} for digits"),
        ({"scan": "~/d/{s}"}, "write out ~"),
        ({"scan": "/d/**"}, "a name at the end"),
        ({"scan": "/d/a**/{s}"}, "only between slashes"),
        ({"scan": "/d/{s}/../x"}, "before the first placeholder"),
        ({"scan": "/d/{scan}"}, "both a path and a capture"),
        ({"scan": "/d/{s}/{S}"}, "one spelling"),
    ],
)
def test_a_wrong_pattern_is_refused(files, words):
    with pytest.raises(RoostError) as error:
        parse_files(files, "files")
    assert words in str(error.value)


@pytest.mark.parametrize(("call", "pattern"), [("scandir", "{s}/{t}"), ("lstat", "{s}/T1"), ("scandir", "**/T1")])
def test_a_folder_that_cannot_be_read_stops_the_run(lab, monkeypatch, call, pattern):
    make(lab.data, "a/T1", "b/T1")
    real = getattr(os, call)

    def refusing(path, **options):  # root may read any folder
        if str(path).startswith(f"{lab.data}/b/"):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        return real(path, **options)

    monkeypatch.setattr(os, call, refusing)
    assert "cannot look in b/ (Permission denied), which may hold matches" in lab.refusal(pattern)
    assert len(lab.labels(files={"scan": {"path": f"{lab.data}/{pattern}", "ignore": ["b"]}})) == 1


def test_links_are_followed_and_one_to_nothing_loses_no_subject(lab, tmp_path):
    make(tmp_path, "disk/b/T1", "data/a/T1", "data/c/")
    (lab.data / "b").symlink_to(tmp_path / "disk/b")
    (lab.data / "a/up").symlink_to("..")
    (lab.data / "c/T1").symlink_to("../.git/annex/objects/Xx/key")
    (lab.data / "notes.pdf").symlink_to(".git/annex/objects/Yy/key")
    assert lab.labels("**/{s}/T1") == ["s=a", "s=b", "s=c"]
    lab.define("{s}/T1", args=["{scan}"])
    assert lab.converge() == ["c/s=a", "c/s=b"]
    assert "datalad get" in json.dumps(lab.told["campaigns"]["c"])
    assert lab.states()["s=c"] == "failed"
    shutil.rmtree(tmp_path / "disk")
    assert "at b, found a link to" in lab.refusal("{s}/T1")


def test_folders_that_link_to_each_other_and_too_many_matches_are_refused(lab, monkeypatch):
    make(lab.data, *(f"{number}/T1" for number in range(12)))
    with monkeypatch.context() as patch:
        patch.setattr("plugins.module_utils.tasks.finding.MOST_TASKS", 11)
        assert "at most 11 matches" in lab.refusal("{s}/T1")
    for one in range(12):
        for other in range(12):
            (lab.data / f"{one}/to{other}").symlink_to(f"../{other}")
    assert "link to each other" in find(parse_files({"scan": f"{lab.data}/**/T1"}, "")["scan"]).problem


def test_a_new_subject_runs_alone_with_the_merge_and_the_follower_keeps_its_matches(lab):
    make(lab.data, "a/T1", "b/T1")
    lab.define("{s}/T1", inputs={"T1": "{scan}"})
    lab.campaigns["merge"] = {"needs": ["c"]}
    lab.run()
    make(lab.data, "0/T1")
    lab.workspace.index.unlink()
    assert [row["label"] for row in lab.finish()["rows"]["c"]] == ["s=a", "s=b"]
    assert lab.converge() == ["c/s=0", "merge/main"]
    assert (lab.converge(), lab.told["actions"]) == ([], [])

    lab.campaigns["c"]["label"] = "sub-{s}"
    assert [task for task in lab.converge() if task != "merge/main"] == []
    assert list(lab.states()) == ["sub-0", "sub-a", "sub-b"]


def test_each_round_of_a_loop_has_the_matches(lab):
    make(lab.data, "a", "b")
    lab.define("{s}", args=["{scan}"], outputs=["x.mat"], collect=["done"])
    lab.loops = {"again": {"campaigns": ["c"], "until": "c.done", "max_rounds": 3}}
    lab.run()
    told = lab.finish(output=lambda task: {"x.mat": values(done="round=2" in task)})
    assert [row["label"] for row in told["rows"]["c"]] == [f"round={n},s={s}" for n in (1, 2) for s in "ab"]


def test_a_disk_that_is_not_mounted_displaces_and_prunes_nothing(lab):
    make(lab.data, "a/T1")
    lab.define("{s}/T1", args=["{scan}"])
    lab.converge()
    away = lab.data.rename(lab.data.with_name("away"))
    lab.data.mkdir()
    for operation in (lab.run, lab.prune, lab.status):
        with pytest.raises(RoostError, match="Is its disk mounted"):
            operation()
    assert (lab.workspace.results("c") / "s=a/out").exists()
    away.replace(lab.data)
    assert lab.converge() == []


def test_the_type_of_a_joined_column_may_change_under_results(lab):
    make(lab.data, "01", "02", "007")
    lab.define("{s}", rows="s,x\n1,5\n2,6\n", args=["{s}", "{x}"])
    lab.campaigns["child"] = {"files": lab.campaigns["c"]["files"], "needs": [{"campaign": "c", "match": ["s"]}]}
    lab.converge()
    (lab.folder / "t.csv").write_text("s,x\n1,5\n2,6\n007,7\n")
    assert lab.converge() == ["c/s=007", "child/s=007"]


def test_matches_in_the_project_are_shipped_and_count_in_the_key(lab):
    make(lab.folder, "data/a/T1", "data/b/T1")
    (task, _other) = lab.expansion(files={"scan": "data/{s}/T1"}, args=["{scan}"]).tasks()
    assert (task.arguments, list(task.inputs)) == (["data/a/T1"], ["data/a/T1"])
    assert len(lab.converge()) == 2
    (lab.folder / "data/b/T1").write_text("edited")
    assert lab.converge() == ["c/s=b"]
    (task, _other) = lab.expansion(files={"scan": "data/{s}/"}, inputs={"T1": "{scan}/T1"}).tasks()
    assert list(task.inputs) == ["T1"]

    make(lab.data, "a", "b")
    lab.campaigns["c"]["files"]["mask"] = f"{lab.data}/{{s}}"
    lab.converge()
    assert lab.states() == {"s=a": "verified", "s=b": "verified"}
    assert "Give it a name in the task's folder" in lab.refusal(files={"scan": "../data/{s}"})


def test_matches_are_no_part_of_an_app_and_are_counted_by_validation(tmp_path):
    make(tmp_path, "task.sh", "data/a/T1", "data/b/T1", "masks/a/m", "masks/b/m")
    campaigns = {"c": {"app": "a", "files": {"scan": "data/{s}/T1", "mask": "masks/{s}/"}}}
    apps = {"a": {"source": ".", "command": ["./task.sh"]}}
    local = load_project({"folder": str(tmp_path), "apps": apps, "campaigns": campaigns})
    assert list(local.manifest.listing["code"]["."]) == ["task.sh"]
    assert local.gather(local.project.campaigns.values(), validate=True) == {"c": 2}
    assert str(tmp_path) not in json.dumps(local.manifest.listing)


@pytest.fixture
def screened(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    lab.campaigns["screen"] = {"outputs": ["out"]}
    lab.run()
    lab.finish(output=lambda task: "n\n1\n")
    return lab


def check_on_controller(lab, **settings):
    lab.campaigns["c"] = settings
    lab.send()


def check_on_host(lab, **settings):
    campaigns = {name: {"app": "a", **own} for name, own in {**lab.campaigns, "c": settings}.items()}
    variables = {"name": "project", "apps": {"a": {"command": ["true"]}}, "campaigns": campaigns}
    snapshot = ProjectSnapshot(variables, FileManifest({}))
    refuse_results_on_host(snapshot.project.campaigns["c"], snapshot, lab.workspace)


def test_the_projects_own_results_make_no_tasks(screened):
    lab, results = screened, screened.workspace.results("screen")
    make(lab.folder, "roost-reports/screen/results/main/out")
    (lab.data / "linked").symlink_to(results / "main")
    (lab.folder / "hits.csv").symlink_to(results / "main/out")
    for check, settings in (
        (check_on_host, {"table": f"{results}/main/out"}),
        (check_on_host, {"table": f"{results}/not/yet.csv"}),
        (check_on_host, {"table": f"{lab.data}/linked/out"}),
        (check_on_host, {"files": {"hit": f"{results}/{{s}}/not_yet"}}),
        (check_on_host, {"files": {"hit": f"{lab.data}/{{s}}/out"}}),
        (check_on_host, {"files": {"hit": f"{lab.home.root}/*/results/*/{{s}}/"}}),
        (check_on_controller, {"table": "hits.csv"}),
        (check_on_controller, {"files": {"hit": "{s}.csv"}}),
        (check_on_controller, {"table": "roost-reports/screen/results/main/out"}),
        (check_on_controller, {"table": f"{lab.folder}/roost-reports/screen/results/main/out"}),
        (check_on_controller, {"files": {"hit": "roost-reports/screen/results/{s}/out"}}),
    ):
        with pytest.raises(RoostError, match=r"Use tasks_from: \{campaign: screen"):
            check(lab, **settings)


@pytest.mark.parametrize("check", [check_on_controller, check_on_host])
def test_only_results_are_refused_in_a_results_dir(screened, check):
    lab = screened
    lab.campaigns["screen"]["results_dir"] = str(lab.data)
    lab.converge()
    make(lab.data, "t.csv", "raw/t.csv")
    for settings in ({"table": f"{lab.data}/main/out"}, {"files": {"hit": f"{lab.data}/{{s}}/out"}}):
        with pytest.raises(RoostError, match="tasks_from"):
            check(lab, **settings)
    for name in ("t.csv", "raw/t.csv"):
        check(lab, table=f"{lab.data}/{name}")


def test_another_projects_results_make_tasks(screened):
    lab = screened
    other = lab.home.project("other").root
    shutil.copytree(lab.workspace.root, other)
    make(lab.folder, "roost-reports/screen/results/main/out")
    (lab.folder / "roost-reports/screen/.project").write_text('{"name": "other"}')
    check_on_host(lab, table=f"{other}/results/screen/main/out")
    assert lab.labels(table=f"{other}/results/screen/main/out") == ["n=1"]
    assert lab.labels(files={"hit": "roost-reports/screen/results/{s}/out"}) == ["s=main"]
