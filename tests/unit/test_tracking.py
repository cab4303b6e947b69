"""Who changed a file that tasks read in place."""

import os
from dataclasses import dataclass, field, replace

import pytest

from plugins.module_utils.disk import digest
from plugins.module_utils.errors import RoostError
from plugins.module_utils.model.keys import adopted, hashed_form, what_changed
from plugins.module_utils.spec.resources import Resources, Retry
from plugins.module_utils.spec.rules import Rules
from plugins.module_utils.store import manifest
from plugins.module_utils.store.ledger import Ledger
from plugins.module_utils.tasks.inputs import NOTHING
from plugins.module_utils.tasks.named_paths import Scope
from plugins.module_utils.tracking import changes, scan
from plugins.module_utils.tracking.activity import Activity, Period
from plugins.module_utils.tracking.scan import SCRIPT, Tracked
from tests.planning import expand, parse_campaign
from tests.simulation import Simulation


class Folder:
    """A tracked folder whose files' times of change are the test's own, in whole hundreds of seconds and a half."""

    def __init__(self, path):
        self.path, self.attempts, self._known, self._times = path, [], None, {}
        self.intact_at, self._generation = 0, 0
        path.mkdir()
        self.write("data.txt", "1", at=0)
        self.write("code.m", "x = 1;", at=0)
        self.first = self.look()

    def write(self, name, text, at):
        file = self.path / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
        self._times[str(file)] = self._times[str(file.parent)] = at
        os.utime(file, ns=(0, _nanoseconds(at)))

    def delete(self, name, at):
        (self.path / name).unlink()
        self._times[str(self.path)] = at

    def ran(self, start, end, quiet=(), campaign="c", naming=""):
        self.attempts.append((campaign, str(self.path / naming), [Period(start, end, quiet)]))

    def look(self):
        found = scan.scan(Tracked(str(self.path)))
        found = {path: each._replace(ctime=_nanoseconds(self._times.get(path, 0))) for path, each in found.items()}
        activity = Activity(self.attempts)
        self.result = changes.compare(
            self._known, found, str(self.path), lambda: activity, changes.Reader(), self.intact_at
        )
        self._known = self.result.entries
        self._generation += self.result.in_use
        return changes.fingerprint(self._known, self._generation)

    def changed(self):
        is_new = self.look() != self.first
        assert is_new == bool(self.result.changed)
        return sorted(os.path.relpath(path, self.path) for path in self.result.changed)


def _nanoseconds(seconds):
    return int((seconds + 0.5) * 1e9)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "data")


def test_contents_count_and_times_do_not(folder):
    folder.write("data.txt", "1", at=100)
    folder.write(".git/index", "new", at=100)
    folder.write("code.m~", "", at=100)
    assert folder.changed() == []
    folder.write("data.txt", "2", at=100)  # of the same size and time
    folder._times[str(folder.path / "data.txt")] = 200
    assert folder.changed() == ["data.txt"]
    folder.write("data.txt", "1", at=300)
    assert folder.look() == folder.first


@pytest.mark.parametrize(("intact_at", "changed"), [(0, ["code.m"]), (120, [])])
def test_an_edit_that_is_undone_counts_if_tasks_may_have_seen_it(folder, intact_at, changed):
    folder.ran(90, 110)
    folder.intact_at = intact_at
    folder.write("code.m", "x = 1;", at=200)
    assert folder.changed() == changed


def test_what_tasks_add_is_no_input_until_somebody_else_edits_it(folder):
    folder.ran(90, 110)
    folder.write("out/made.txt", "a", at=100)
    assert folder.changed() == []
    folder.ran(190, 210)
    folder.write("out/made.txt", "bb", at=200)
    folder.write("out/more.txt", "c", at=200)
    assert folder.changed() == []
    folder.delete("out/more.txt", at=300)
    assert folder.changed() == []
    folder.write("out/made.txt", "mine", at=400)
    assert folder.changed() == ["out/made.txt"]


@pytest.mark.parametrize("name", ["data.txt", "new.txt"])
@pytest.mark.parametrize(
    ("attempt", "is_theirs"),
    [
        ({"start": 90, "end": 110}, True),
        ({"start": 10, "end": 50}, False),
        ({"start": 150, "end": 160}, False),
        ({"start": 90, "end": 110, "quiet": [[95, 105]]}, False),
        ({"start": 90, "end": 110, "quiet": [[91, 99], [102, 109]]}, True),
        ({"start": 90, "end": 110, "naming": "../elsewhere"}, False),
    ],
)
def test_a_write_is_a_tasks_only_while_one_that_names_the_folder_was_writing(folder, name, attempt, is_theirs):
    folder.ran(**attempt)
    folder.attempts = [(campaign, os.path.normpath(path), ran) for campaign, path, ran in folder.attempts]
    folder.write(name, "other", at=100)
    assert folder.changed() == ([] if is_theirs else [name])


def test_code_that_was_there_is_never_a_tasks_output(folder):
    folder.ran(90, 110)
    folder.write("code.m", "x = 2;", at=100)
    assert folder.changed() == ["code.m"]


def test_tasks_may_alter_and_delete_their_inputs_and_a_touch_overrules_that(folder):
    folder.ran(90, 110)
    folder.ran(190, 210)
    folder.ran(290, 310, campaign="later")
    folder.write("data.txt", "realigned", at=200)
    assert (folder.changed(), folder.result.rewritten) == ([], [str(folder.path / "data.txt")])
    folder.ran(390, 410)
    folder.delete("data.txt", at=400)
    assert (folder.changed(), folder.changed()) == ([], [])
    folder.write("data.txt", "realigned", at=500)
    assert folder.changed() == ["data.txt"]


def test_an_edit_amid_busy_tasks_counts_unless_it_recurs(folder):
    for start in range(90, 200, 20):
        folder.ran(start, start + 20)
    folder.write("data.txt", "2", at=100)
    assert folder.changed() == ["data.txt"]
    folder.first = folder.look()
    for start in range(290, 400, 20):
        folder.ran(start, start + 20)
    folder.write("data.txt", "3", at=300)  # as only the first task does, to a cache
    assert folder.changed() == []


@pytest.mark.parametrize("name", ["data.txt", "new.txt"])
def test_a_change_during_a_job_is_judged_when_that_has_delivered(folder, name):
    folder.ran(90, None, None)
    folder.write(name, "other", at=100)
    assert (folder.changed(), folder.result.undecided) == ([], True)
    folder.attempts.clear()
    folder.ran(90, 200, [[92, 199]])
    assert (folder.changed(), folder.result.undecided) == ([name], False)


def test_a_killed_job_may_have_added_files_and_not_altered_inputs(folder):
    folder.ran(90, 110, None)
    folder.write("new.txt", "part", at=100)
    folder.write("data.txt", "2", at=100)
    assert folder.changed() == ["data.txt"]


def test_a_folder_that_comes_back_has_its_old_fingerprint(folder):
    folder.ran(90, 110)
    folder.write("made.txt", "a", at=100)
    folder.look()
    folder.attempts.clear()
    away = folder.path.rename(folder.path.with_name("away"))
    assert folder.look() == folder.look() != folder.first
    away.rename(folder.path)
    assert folder.look() == folder.first


def test_a_folder_that_is_swapped_in_is_new_though_its_files_are_as_old_as_the_tasks(folder):
    folder.ran(90, 110)
    folder.intact_at = 120
    folder.path.rename(folder.path.with_name("old"))
    folder.path.mkdir()
    folder.write("data.txt", "2", at=100)
    folder.write("code.m", "x = 1;", at=100)
    folder._times[str(folder.path)] = 500
    assert folder.changed() == ["data.txt"]


def test_links_that_loop_end_and_too_many_files_are_refused(tmp_path, monkeypatch):
    (tmp_path / "up").symlink_to(tmp_path)
    (tmp_path / "self").symlink_to("self")
    assert [each.kind for each in scan.scan(Tracked(str(tmp_path))).values()] == ["folder", "dangling"]
    monkeypatch.setattr(scan, "MOST_FILES", 1)
    with pytest.raises(RoostError, match=r"expected at most 1 files .* untracked"):
        scan.scan(Tracked(str(tmp_path)))


def test_a_scripts_helpers(tmp_path):
    texts = {
        "run.sh": '. "$HERE/lib/a.inc"; python3 fit.py',
        "fit.py": "import model; open('weights.dat')",
        **dict.fromkeys(("lib/a.inc", "model.py", "weights.dat", "other.sh", "notes.txt", "data/s1.nii"), ""),
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def helpers():
        found = scan.scan(Tracked(str(tmp_path / "run.sh"), kind=SCRIPT))
        return {os.path.relpath(path, tmp_path) for path, each in found.items() if each.kind == "file"}

    assert helpers() == {"fit.py", "lib/a.inc", "model.py", "weights.dat", "other.sh"}
    (tmp_path / "roost.yml").touch()
    assert helpers() == {"fit.py", "lib/a.inc", "model.py", "weights.dat"}


def test_the_paths_among_a_tasks_arguments():
    arguments = [
        {"deep": [[1, "/data//{id}/"], {"mask": "--mask=/atlas/m.nii"}]},
        *(
            "/",
            "/tmp",
            "/dev/null",
            "a/b",
            "/home",
            "/scratch/{id}/x",
            "/scratch/b",
            "/results/parent/x",
            "/data/*.nii",
        ),
    ]
    campaign = parse_campaign(args=arguments, params={"id": "a", "unused": "/unused"}, untracked=["/scratch/{id}"])
    (task,) = expand(campaign)
    assert Scope(campaign.untracked, ["/results/parent"], ["/home/me/roost"]).of_task(task, NOTHING, "c") == (
        *(Tracked("/data/a"), Tracked("/atlas/m.nii"), Tracked("/home", ("/home/me/roost",))),
        *(Tracked("/scratch/b"), Tracked("/data/*.nii")),
    )


def test_a_key_adopts_only_what_it_lacks_and_only_for_the_same_work():
    stored = {"app": "1", "parents": "p", "/kept": "old", "/untracked": "x"}
    resolved = {"app": "1", "/kept": "new", "/added": "y"}
    assert adopted(stored, resolved) == {"app": "1", "parents": "p", "/kept": "old", "/added": "y"}
    assert adopted(stored, {**resolved, "app": "2"}) == stored
    assert what_changed({**resolved, "parents": "p"}, stored, {"/kept": ["/kept/f.m"]}) == "/kept/f.m changed"


@pytest.mark.parametrize(
    ("settings", "released"),
    [
        (Resources(), "1bac3aaf230793a6"),
        (Resources(cpus=2, only_on=["w"], htcondor={"a": "b"}), "89e4b52b1c81afd7"),
        (Retry(), "8a838e6d06a31faf"),
        (Rules(rtol=1e-9, collect=["x"]), "7c9112e8e76b86ad"),
    ],
)
def test_the_digests_of_settings_are_those_of_format_1_until_a_new_field_is_set(settings, released):
    @dataclass(frozen=True)
    class Later(type(settings)):
        added: list = field(default_factory=list)

    later = Later(**vars(settings))
    assert digest(hashed_form(settings)) == digest(hashed_form(later)) == released
    assert digest(hashed_form(replace(later, added=[1]))) != released


def test_a_path_is_looked_at_once_however_many_tasks_name_it(tmp_path, monkeypatch):
    (tmp_path / "atlas").mkdir()
    scanned = []
    monkeypatch.setattr(manifest, "scan", lambda tracked: scanned.append(tracked.path) or scan.scan(tracked))
    campaign = {"app": "a", "sweep": {"n": [1, 2, 3]}, "args": ["{n}", f"{tmp_path}/atlas"]}
    simulation = Simulation(tmp_path, c=campaign, d=campaign)
    simulation.run()
    records = [record for name in "cd" for record in Ledger(simulation.workspace.ledger(name)).records.values()]
    assert [f"{tmp_path}/atlas" in record.key for record in records] == [True] * 6
    assert scanned == [f"{tmp_path}/atlas"]


@pytest.mark.parametrize(("name", "quiet"), [("code.m", []), ("mapped.dat", [[1, 999]])])
def test_generated_code_and_unseen_writes_are_learnt_at_the_second_time(folder, name, quiet):
    for start, changed in ((90, [name]), (190, [])):
        folder.ran(start, start + 20, [[max(first, start), min(last, start + 20)] for first, last in quiet])
        folder.write(name, str(start), at=start + 10)
        assert folder.changed() == changed
        folder.first = folder.look()


def test_an_input_that_goes_while_the_tasks_write_nothing_is_a_change(folder):
    folder.ran(90, 110, [[92, 108]])
    folder.delete("data.txt", at=100)
    assert folder.changed() == ["data.txt"]
