import re

from tests.doubles import make_runtime
from tests.doubles.trees import write
from tests.support import BIN, DEMO, ROOT, Project, run, wait_for

# An Octave that does not start on worker2, for as long as the file `broken` lies beside it.
OCTAVE = """#!/bin/sh
if [ "$ROOST_WORKER" = worker2 ] && [ -e "${0%/*}/broken" ]; then
  echo "libgone.so.1: cannot open shared object file" >&2 && exit 127
fi
exec /usr/bin/octave "$@"
"""


def verdicts(done, runtime):
    return dict(re.findall(rf"^(worker\d) +{runtime} .*?  +(\S.*)$", done.output, re.MULTILINE))


def test_workers_are_tried_once_and_campaigns_avoid_one_that_failed(site, project_folder):
    with site.sibling() as own:
        write(own.folder / "octave/bin/octave", OCTAVE, 0o755)
        write(own.folder / "octave/bin/broken", "")
        own.variables["roost_runtimes"] = {
            "octave": {"engine": "octave", "root": str(own.folder / "octave")},
            "R2021b": {"root": str(make_runtime(own.folder / "v911", "R2021b", 7))},
        }
        project = Project(own, DEMO, project_folder)
        filler = ["executable=/bin/sleep", "arguments=900", "request_cpus=4", 'requirements=Machine=="worker3"']
        own.condor("condor_submit", "/dev/null", *filler, "request_memory=100MB", "request_disk=100MB", "-queue", "1")
        wait_for(lambda: "Busy" in own.condor("condor_status", "-af", "Activity"))
        wait_for(lambda: "0" in own.condor("condor_status", "-af", "Cpus").split())

        assert verdicts(project.playbook("qualify", "--check").succeeded(), "octave")["worker1"] == "would be tried"
        assert not (own.home / ".roost/qualify").exists()
        first = project.playbook("qualify").succeeded()
        found = verdicts(first, "octave")
        assert (found["worker1"], found["worker3"]) == ("passed", "untested: it is busy")
        assert found["worker2"].startswith("failed: missing_library: On worker2: libgone.so.1")
        assert verdicts(first, "R2021b")["worker2"].startswith("loads")
        second = project.playbook("qualify").succeeded()
        assert (second.changed, verdicts(second, "octave")) == (0, found)

        project.campaign["sweep"]["n"] = list(range(7, 13))
        assert "Failed qualify, and avoided while others fit: worker2" in project.run_directly().succeeded().output
        assert {row["worker"] for row in project.rows.values()} == {"worker1"}
        assert project.summary["submitted"] == 6

        only_worker2 = {"roost_default_resources": {"only_on": ["worker2"]}}
        assert "found that every one failed" in project.playbook("qualify", **only_worker2).failed().output
        (own.folder / "octave/bin/broken").unlink()
        assert (
            verdicts(project.playbook("qualify", roost_retry_failed=True).succeeded(), "octave")["worker2"] == "passed"
        )


def test_the_example_inventories_are_valid():
    examples = sorted({*ROOT.glob("inventory/*")} - {ROOT / "inventory/local"})
    assert examples
    for inventory in examples:
        project = f"roost_project={ROOT / 'scenarios/subjects'}"
        run(BIN / "ansible-playbook", "playbooks/validate.yml", "-i", inventory, "-e", project).succeeded()
