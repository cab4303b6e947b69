"""One `roost_home`, with a project running on each scheduler."""

from dataclasses import replace

import pytest

from plugins.module_utils.site.daemons import processes
from tests.direct import call_module
from tests.support import Journalled, clean_environment, new_site, wait_for


@pytest.mark.scheduler
@pytest.mark.only_on("slurm")  # whose tests have both
@pytest.mark.any_release
def test_a_run_on_one_scheduler_leaves_the_others_project_running(site, tmp_path):
    with new_site(path=site.path_with_tools(), scheduler="slurm") as slurm:
        condor, tools = replace(slurm, scheduler="htcondor"), slurm.home / ".roost"
        studies = {own.scheduler: Journalled(own, tmp_path / own.scheduler) for own in (slurm, condor)}

        def play(study, **variables):
            return study.site.play(**study.arguments(**variables)).succeeded()

        try:
            trees = set()
            for study in studies.values():
                study.only("await go")
                study.add("child", "true", needs=["first"])
                play(study, roost_wait=False)
                wait_for(lambda study=study: study.starts)
                trees.add((tools / "python").resolve())
            play(studies["slurm"], roost_wait=False)
            for note in (tools / "python").glob("meets-*"):  # an environment need not have them
                note.rename(tools / note.name)
            options = {"home": str(slurm.home), "scheduler": "slurm", "personal_pool": True}
            assert not call_module("python_env", options, slurm, clean_environment(PATH=slurm.path))["changed"]
            for note in tools.glob("meets-*"):
                note.rename(tools / "python" / note.name)
            assert trees == {(tools / "python").resolve()}

            for study in studies.values():
                (study.shared / "go").touch()
            for study in studies.values():
                study.wait_until_it_ends()  # under its follower alone
                assert study.starts == ["first/main", "child/main"]
            assert [play(study).changed for study in studies.values()] == [0, 0]

            assert "set roost_scheduler=htcondor" in slurm.teardown().words
            assert (bool(processes(tools / "pool")), processes(tools / "slurm")) == (True, [])
        finally:
            condor.teardown()
        assert processes(tools / "pool") == []
