"""The playbooks status, cancel and export, and the limits on a campaign's jobs."""

import re
import shutil

import pytest
from scipy.io import loadmat

from tests.support import ROOT, Journalled, snapshot, wait_for


@pytest.mark.scheduler
def test_status_and_cancel_touch_this_project_only(journalled, project_folder):
    study, other = journalled, Journalled(journalled.site, project_folder.with_name(f"other-{project_folder.name}"))
    for project in (other, study):
        project.only("await go", sweep={"n": [1, 2]} if project is study else {})
        project.add("merge", "true", needs=["first"])
    other.run(roost_wait=False).succeeded()

    with study.in_background() as waiting:
        wait_for(lambda: len(study.starts) == 2)
        ids = study.jobs()
        before = snapshot(study.workspace / "ledger")
        status = study.playbook("status").succeeded()
        assert f"jobs     {', '.join(ids)}; 2 running" in status.output
        assert "Campaign merge: 0 of 1 task verified" in status.output
        assert "Remove 2 jobs of first" in study.playbook("cancel", "--check").succeeded().output
        assert (status.changed, snapshot(study.workspace / "ledger")) == (0, before)

        study.playbook("cancel", roost_labels=["n=2"]).succeeded()
        assert study.jobs() == ids[:1]
        study.campaign["tabel"] = "a mistake, which must not stand in the way"
        assert study.playbook("cancel").succeeded().changed == 1
        assert "first: 2 tasks were cancelled" in waiting.communicate(timeout=120)[0]
    study.wait_until_it_ends()
    assert study.playbook("cancel").succeeded().changed == 0
    assert (study.summary["cancelled"], len(study.starts), len(other.jobs())) == (2, 2, 1)

    del study.campaign["tabel"]
    for project in (other, study):
        (project.shared / "go").touch()
    study.run().succeeded()
    assert {row["attempts"] for row in study.rows.values()} == {"1"}
    other.wait_until_it_ends()
    assert other.starts == ["first/main", "merge/main"]


def test_an_export_runs_without_roost_and_its_rescue_file_reruns_only_what_failed(copy_of, journalled):
    study = copy_of(ROOT / "scenarios/subjects", f"export-{journalled.folder.name}")
    (study.folder / "participants.tsv").write_text('participant_id\tage\nsub-01\t24\na "b", $(c)\t31\nsub-03\t45\n')
    shutil.copy(study.folder / "data/sub-02.txt", study.folder / 'data/a "b", $(c).txt')
    mended = journalled.shared / "mended"
    spoil = (
        f"if age > 30 && ~exist('{mended}', 'file'), if age > 40, exit(0); end, error('not yet'); end\n    summary ="
    )
    study.edit("src/score_subject.m", "summary =", spoil)
    made = journalled.shared / "made"
    assert "verify rules are not applied" in study.playbook("export", roost_export_dir=str(made)).succeeded().output
    assert study.playbook("export", roost_export_dir=str(made)).succeeded().changed == 0
    assert 'label="a_b_c_"' in (made / "roost.dag").read_text()

    folder = made.rename(journalled.shared / "moved")
    shutil.rmtree(study.workspace)

    def run_dag():
        submitted = study.site.condor("condor_submit_dag", "-update_submit", "roost.dag", cwd=folder)
        cluster = re.search(r"cluster (\d+)", submitted)[1]
        wait_for(lambda: not study.site.condor("condor_q", cluster, "-af", "ClusterId"))
        return len(re.findall(r"^000 \(", (folder / "jobs/events.log").read_text(), re.MULTILINE))

    assert run_dag() == 6
    assert [path.name for path in folder.glob("results/scores/*")] == ["sub-01"]
    mended.touch()
    assert run_dag() == 9
    group = loadmat(folder / "results/merge/main/group.mat", squeeze_me=True)
    assert group["participants"].tolist() == ["sub-01", 'a "b", $(c)', "sub-03"]


@pytest.mark.scheduler
@pytest.mark.only_on("htcondor")
def test_an_exported_node_fails_on_a_missing_output_or_a_hold(journalled):
    study, folder = journalled, journalled.shared / "made"
    study.only("touch x", outputs=["x", "y"])
    study.add("held", "sleep 100", resources={"htcondor": {"periodic_hold": "JobStatus == 2"}})
    study.add("fine", "touch x", outputs=["x"])
    study.playbook("export", roost_export_dir=str(folder)).succeeded()
    study.site.condor("condor_submit_dag", "roost.dag", cwd=folder)
    wait_for((folder / "roost.dag.rescue001").exists)
    assert [path.parent.name for path in folder.glob("results/*/*")] == ["fine"]


def test_max_running_and_abort_after_failures(journalled):
    study = journalled
    alone = 'mkdir "$SHARED/turn" && sleep 0.5 && rmdir "$SHARED/turn"'
    study.only(alone, sweep={"n": [1, 2, 3]}, max_running=1)
    study.add("fails", "exit 1", sweep={"n": {"from": 1, "to": 50}}, max_running=1, abort_after_failures=2)
    study.run().failed()
    assert study.summary["verified"] == 3
    assert [study.summary_of("fails")[state] for state in ("failed", "cancelled", "submitted")] == [2, 48, 2]
    assert "fails.abort_after_failures" in study.problems_of("fails")["n=3"]["remedy"]


def test_a_site_with_small_limits_and_then_no_follower(site, project_folder):
    with site.sibling() as strict:

        def configure(*lines):
            with (strict.home / ".roost/pool/condor_config").open("a") as config:
                config.writelines(f"{line}\n" for line in lines)
            strict.condor(strict.condor("condor_config_val", "SBIN").strip() + "/condor_reconfig")

        configure("MAX_JOBS_PER_SUBMISSION = 3", "MAX_JOBS_PER_OWNER = 8", "START_LOCAL_UNIVERSE = false")
        study = Journalled(strict, project_folder)
        study.only("await go", sweep={"n": {"from": 1, "to": 11}})
        study.run(roost_wait=False).succeeded()
        assert len({job.split(".")[0] for job in study.jobs()}) == 3
        assert (len(study.jobs()), strict.condor("condor_q", "-af", "JobUniverse").split().count("7")) == (7, 1)
        (study.shared / "go").touch()
        study.wait_until_it_ends()
        assert len(study.new_starts()) == len(list(study.results.iterdir())) == 11

        configure("START_SCHEDULER_UNIVERSE = false", 'DedicatedScheduler = "DedicatedScheduler@elsewhere"')
        study.campaign["sweep"]["n"]["to"] = 12
        study.add("merge", "true", needs=["first"])
        assert "It has no follower" in study.run().succeeded().output
        assert study.new_starts() == ["first/n=12", "merge/main"]

        study.add("gang", "true", resources={"ranks": 2})
        assert (
            '"DedicatedScheduler@roost@localhost", and found DedicatedScheduler@elsewhere' in study.run().failed().words
        )
