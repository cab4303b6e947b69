import os
import re
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import BIN, FAULTS, Project, clean_environment, pool_processes, run


@pytest.mark.scheduler
@pytest.mark.core
def test_three_named_workers_listen_on_loopback_and_not_as_root(site):
    assert site.queue.workers() == ["worker1", "worker2", "worker3"]
    processes = pool_processes(site.home)
    assert len(processes) >= 5

    sockets = set()
    for pid in processes:
        with suppress(OSError):  # other tests' jobs come and go
            assert os.stat(f"/proc/{pid}").st_uid != 0
            if re.match("condor|slurm|munge", Path(f"/proc/{pid}/comm").read_text()):  # MPI jobs have their own
                sockets |= {os.readlink(entry) for entry in os.scandir(f"/proc/{pid}/fd")}
    addresses = set()
    for table in ("tcp", "tcp6", "udp", "udp6"):
        with open(f"/proc/net/{table}") as stream:
            rows = [line.split() for line in stream][1:]
        addresses |= {row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in sockets}
    assert addresses == {"0100007F"}


@pytest.mark.long
def test_teardown_leaves_no_process_even_if_the_master_has_died(site, tmp_path):
    with site.sibling() as other:
        assert not (other.home / ".roost/htcondor").exists(), "an installed HTCondor must be used"
        faults = Project(other, FAULTS, tmp_path / "faults")
        faults.campaign["sweep"]["how"] = ["slow"]
        faults.run_directly(roost_wait=False).succeeded()
        faults.running_job()

        assert other.play("--check", playbook="playbooks/teardown.yml").succeeded().changed == 1
        faults.running_job()
        os.kill(int((other.home / ".roost/pool/master.pid").read_text()), signal.SIGKILL)
        assert other.teardown().changed == 1
        assert pool_processes(other.home) == []
        assert other.teardown().changed == 0
        assert len(pool_processes(site.home)) >= 7, "another pool must be left alone"

        assert "Could not read the queue on HTCondor" in faults.run_directly().failed().output
        assert "Would look for 1 job in the queue" in faults.run_directly(check=True).succeeded().output
        faults.edit("src/misbehave.m", "pause(600)", "pause(0)")
        other.play("--skip-tags", "qualify", **faults.arguments()).succeeded()
        assert faults.summary["verified"] == 1


@pytest.mark.core
def test_molecule_scenario_default(site):
    env = clean_environment(PATH=f"{BIN}:{site.path_with_tools()}")
    output = run(BIN / "molecule", "test", env=env).succeeded().output
    assert "1 of 1 task verified, 0 failed, 0 pending; 0 submitted" in output, "the idempotence step must have run"
    assert "All assertions passed" in output, "the verify step must have run"
