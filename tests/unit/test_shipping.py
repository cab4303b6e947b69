import pytest

from plugins.module_utils.apps.contents import read_app
from plugins.module_utils.errors import RoostError
from plugins.module_utils.store.manifest import FileManifest
from plugins.module_utils.walking import walk
from plugins.plugin_utils.local_project import load_project


def test_litter_and_loops_are_not_sources(tmp_path):
    for name in ("f.m", "f.m~", "f.asv", ".git/config", "data/table.csv", "roost-reports/c/tasks.csv", "roost.yml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "data/up").symlink_to(tmp_path)
    (tmp_path / "g.m").symlink_to("f.m")
    assert [str(path.relative_to(tmp_path)) for path in walk(tmp_path)] == ["data/table.csv", "f.m", "g.m"]


def test_a_long_chain_of_linked_folders_is_refused(tmp_path):
    for day in range(1200):
        (tmp_path / str(day)).mkdir()
        (tmp_path / f"{day}/next").symlink_to(f"../{day + 1}")
    with pytest.raises(RoostError, match="at most 100 links along one path"):
        list(walk(tmp_path))


@pytest.mark.parametrize(
    ("source", "pattern", "code"),
    [
        ("src", "{site}/{subject}", ["f.m", "lib/g.m", "model.dat"]),
        ("src", "{site}/{subject}.dat", ["f.m", "lib/g.m", "model.dat"]),
        (".", "north/{subject}.dat", ["src/f.m", "src/lib/g.m", "src/model.dat"]),
    ],
)
def test_a_pattern_of_inputs_takes_no_code_from_the_app(tmp_path, source, pattern, code):
    for name in ("src/f.m", "src/lib/g.m", "src/model.dat", "north/a.dat"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    campaign = {"app": "a", "tasks": [{"site": "north", "subject": "a"}], "inputs": {"in": pattern}}
    settings = {"runtimes": {"octave": {"engine": "octave"}}, "default_runtime": "octave", "campaigns": {"c": campaign}}
    local = load_project({"folder": str(tmp_path), "apps": {"a": {"source": source, "entry": "f"}}, **settings})
    assert list(read_app(local.project.apps["a"], local.manifest).files) == code


def test_an_absolute_path_is_read_on_the_host_once_a_run(tmp_path):
    (tmp_path / "f.m").touch()
    manifest = FileManifest({}, store=tmp_path / "store")
    listed = manifest.code(str(tmp_path), "source")
    assert listed == {"f.m": manifest.file(str(tmp_path / "f.m"), "reference")}
    (tmp_path / "f.m").write_text("edited")
    assert FileManifest(manifest.listing).code(str(tmp_path), "source") == listed
    with pytest.raises(RoostError, match=r"source: found no folder at .* on the submit host"):
        manifest.code(str(tmp_path / "absent"), "source")


@pytest.mark.parametrize(
    ("text", "is_script"),
    [
        ("\ufeff% function of x\r\n%{\r\nnotes\r\n%}\r\n  function f()\r\nend", False),
        ("%{\nfunction f()\n%}\nfunctional = 1;\nfunction g()\nend", True),
    ],
)
def test_a_script_is_told_from_a_function(campaign, tmp_path, text, is_script):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/f.m").write_text(text, newline="")
    assert (read_app(campaign().app, FileManifest({}, folder=tmp_path)).analysis.entry.words is not None) == is_script
