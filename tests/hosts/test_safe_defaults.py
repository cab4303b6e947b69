"""A pool that the last release built, behind firewalld and ufw, moves on. Each test carries on from the one before."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from tests.hosts.lab import ADDRESSES
from tests.hosts.site import Site, changes
from tests.pool.test_upgrade import RELEASE
from tests.support import open_folder, run, wait_for

pytestmark = pytest.mark.long

POOL = ("manager", "ap", "w1", "w2")
NEWCOMER = "10.77.0.40"  # w3, which the inventory lacks
SECOND = "10.77.0.31"  # from which w1 calls, and which no name resolves to
MACHINES = "playbooks/provision/machines.yml"
FIREWALLD = (
    "systemctl start firewalld && firewall-cmd --add-port=8080/tcp && firewall-cmd "
    "--add-rich-rule='rule family=ipv4 source address=192.0.2.1 port port=9618 protocol=tcp accept'"
)
UFW = "ufw allow 22/tcp && ufw --force enable"
PREPARED = {
    "manager": FIREWALLD,
    "ap": UFW,
    "w1": f"{FIREWALLD} && ip address add {SECOND}/24 dev eth0 && ip route add 10.77.0.8/30 dev eth0 src {SECOND}",
    "w2": UFW,
    "w3": "apt-get -qq update && apt-get -qq install --no-install-recommends condor && systemctl stop condor && "
    "printf 'CONDOR_HOST = manager\\nuse security : get_htcondor_idtokens\\n' >/etc/condor/config.d/10-guest.conf",
}
# In this lab's cycles of a second, HTCondor 23.9 gives a gang one slot twice, and then never starts it.
SLOWER_CYCLES = (
    "echo 'NEGOTIATOR_CYCLE_DELAY = 10' >/etc/condor/config.d/60-slow.conf && systemctl reload condor && "
    "for n in $(seq 30); do condor_config_val -negotiator NEGOTIATOR_CYCLE_DELAY | grep -qx 10 && break; sleep 1; done"
)
SLEEPER = "pgrep --full '^[^ ]*(sleep|condor_exec.exe) {}$'"


@pytest.fixture(scope="module")
def lab():
    with open_folder() as folder:
        made = Site(Path(folder, "lab"), {**ADDRESSES, "w3": NEWCOMER})
        try:
            made.up()
            with ThreadPoolExecutor() as threads:
                list(threads.map(lambda host: made.ssh(host, PREPARED[host]).succeeded(), PREPARED))
            run("git", "archive", "--prefix=released/", "--output", folder / "released.tar", RELEASE).succeeded()
            run("tar", "--extract", "--file", "released.tar", cwd=folder).succeeded()
            run(*made.command("site.yml", "--tags", "provision"), cwd=folder / "released").succeeded()
            for host in ("ap", "w2"):
                made.ssh(host, "ufw allow from 192.0.2.1 to any port 9618 proto tcp").succeeded()
            yield made
        finally:
            made.down()


@pytest.fixture(scope="module")
def running(lab):
    """A job on each worker, with its process."""
    jobs = {worker: lab.submit(worker, 3000) for worker in ("w1", "w2")}
    return {(job, worker): process(lab, worker, 3000) for worker, job in jobs.items()}


def process(lab, worker, seconds):
    return wait_for(lambda: lab.ssh(worker, SLEEPER.format(seconds)).output).strip()


def undisturbed(lab, running):
    return all((lab.state(job), process(lab, host, 3000)) == ("2 1", pid) for (job, host), pid in running.items())


def reaches(lab, source, target):
    return not lab.ssh(source, f"timeout 2 bash -c ': </dev/tcp/{lab.addresses[target]}/9618'").status


def rules(lab, host):
    return lab.ssh(host, "firewall-cmd --list-all 2>/dev/null || ufw status").succeeded().output


def holds_the_key(lab, host):
    return not lab.ssh(host, "test -e /etc/condor/passwords.d/POOL").status


def allowed(lab, host, daemon, levels, user="root"):
    address = lab.condor(f"condor_status -{daemon} -af MyAddress")
    ping = f"for level in {levels}; do condor_ping -addr '{address}' -table $level; done"
    return re.findall(r"^ *(\w+) .* ALLOW ", lab.ssh(host, ping, user).output, re.MULTILINE)


def test_a_worker_that_moves_before_its_manager_stays_in_the_pool(lab, running):
    words = lab.play(MACHINES, "--limit", "w2").succeeded().words
    assert "keeps the pool's key" in words
    assert "No run has yet reached manager, ap" in words
    assert allowed(lab, "w2", "collector", "ADVERTISE_STARTD") == ["ADVERTISE_STARTD"]
    assert undisturbed(lab, running)


def test_one_run_moves_the_pool_past_its_running_jobs(lab, running):
    before = [rules(lab, host) for host in POOL]
    assert changes(lab.play(MACHINES, "--check", "-v").succeeded().output).keys() == set(POOL)
    assert [rules(lab, host) for host in POOL] == before
    assert reaches(lab, "w3", "manager")
    assert allowed(lab, "w3", "collector", "READ", "alice") == ["READ"]

    output = lab.play("site.yml", "--tags", "provision", "-vvv", "--diff").succeeded().output
    assert "[WARNING]" not in output
    assert lab.ssh("w1", "cat /etc/condor/tokens.d/roost").succeeded().output.split(".")[2].strip() not in output
    assert [host for host in POOL if holds_the_key(lab, host)] == ["manager", "ap"]
    assert undisturbed(lab, running)
    assert not changes(lab.play(MACHINES, "-v").succeeded().output)


def test_the_port_admits_the_inventory_alone_and_the_sites_rules_stand(lab):
    assert [host for host in POOL if reaches(lab, "w3", host)] == []
    assert [host for host in ("manager", "ap") if reaches(lab, "w1", host)] == ["manager", "ap"]
    assert all("192.0.2.1" in rules(lab, host) for host in POOL)
    assert "8080/tcp" in rules(lab, "manager")
    permanent = lab.ssh("manager", "firewall-cmd --permanent --list-all").succeeded().output
    assert (SECOND in permanent, "9618/tcp" in permanent, "8080" in permanent) == (True, False, False)


def test_a_stranger_who_gets_through_the_firewall_cannot_read(lab):
    lab.ssh("manager", "firewall-cmd --add-port=9618/tcp").succeeded()
    lab.ssh("ap", "ufw allow 9618/tcp").succeeded()
    for daemon, host in (("collector", "manager"), ("schedd", "ap")):
        assert reaches(lab, "w3", host)
        assert allowed(lab, "w3", daemon, "READ", "alice") == []
        assert allowed(lab, "w1", daemon, "READ", "alice") == ["READ"]
    lab.ssh("manager", "firewall-cmd --remove-port=9618/tcp").succeeded()


def test_a_workers_token_only_offers_slots_and_reads(lab):
    levels = "READ WRITE ADVERTISE_STARTD ADVERTISE_MASTER ADVERTISE_SCHEDD DAEMON NEGOTIATOR ADMINISTRATOR"
    assert allowed(lab, "w1", "collector", levels) == ["READ", "ADVERTISE_STARTD", "ADVERTISE_MASTER"]
    assert allowed(lab, "w1", "schedd", levels) == ["READ"]
    # The same name without scopes has no more rights.
    token = lab.ssh("manager", "condor_token_create -identity w2@workers.roost").succeeded().output.strip()
    swap = f"cd /etc/condor/tokens.d && cp -p roost /root && echo {token} >roost"
    lab.ssh("w2", swap).succeeded()
    assert allowed(lab, "w2", "collector", levels) == ["READ", "ADVERTISE_STARTD", "ADVERTISE_MASTER"]
    assert allowed(lab, "w2", "schedd", levels) == ["READ"]
    lab.ssh("w2", "cp -p /root/roost /etc/condor/tokens.d").succeeded()


def test_with_a_limit_a_new_worker_is_admitted_and_nobody_loses_a_rule(lab, running):
    """Then w3 runs two users' jobs, with nothing but its token."""
    more = lab.folder / "more.yml"
    more.write_text(yaml.safe_dump({"roost_workers": {"hosts": {"w3": {"htcondor_dedicated_scheduler": "ap"}}}}))
    lab.ssh("w3", UFW).succeeded()
    lab.play(MACHINES, "-i", more, "--limit", "w3,ap").succeeded()
    assert not holds_the_key(lab, "w3")
    assert SECOND in rules(lab, "ap")
    assert re.search(r"9618/tcp +ALLOW +Anywhere", rules(lab, "ap")), "the site's own by now"
    assert undisturbed(lab, running)


def test_two_users_jobs_can_neither_read_nor_signal_each_other(lab):
    victim = lab.submit("w3", 2000)
    pid = process(lab, "w3", 2000)
    folder = lab.ssh("w3", f"readlink /proc/{pid}/cwd").succeeded().output.strip()
    script = f"#!/bin/sh\nid -un\nkill -0 {pid}\nls {folder}\ncat /proc/{pid}/environ\nsetsid sleep 1000 &\n"
    job = "executable=try output=said error=refused log=log should_transfer_files=YES 'requirements=Machine==\"w3\"'"
    steps = f"echo '{script}' >try && chmod +x try && condor_submit /dev/null {job} -queue 1 && condor_wait log"
    lab.ssh("ap", steps, "bob").succeeded()
    assert lab.ssh("ap", "cat said", "bob").output == "roost-slot1_2\n"
    refusals = re.findall("not permitted|Permission denied", lab.ssh("ap", "cat refused", "bob").output)
    assert refusals == ["not permitted", "Permission denied", "Permission denied"]
    wait_for(lambda: lab.ssh("w3", SLEEPER.format(1000)).status)
    assert lab.ssh("w3", f"ps -o user:20= {pid}").output.strip() == "roost-slot1_1"
    assert "roost-slot1_2" in lab.ssh("w3", "cat /etc/cron.deny").output.split()
    lab.condor(f"condor_rm {victim}")


def test_a_worker_without_the_key_takes_a_gang_and_obeys_the_manager(lab):
    lab.ssh("manager", SLOWER_CYCLES).succeeded()
    wait_for(lambda: lab.condor("condor_status -constraint 'Machine == \"w3\"' -af SlotType") == "Partitionable")
    gang = lab.submit("w3", 0, "universe=parallel", "machine_count=1", "log=gang")
    wait_for(lambda: not lab.state(gang))
    assert "Normal termination" in lab.condor("cat gang")
    order = lab.ssh("manager", "condor_reconfig -constraint 'Machine == \"w3\"'").succeeded()
    assert 'Sent "Reconfig" command to master w3' in order.output
    lab.ssh("w3", "condor_vacate").succeeded()  # a gang keeps its slots for ten minutes


def test_in_a_common_uid_domain_a_job_runs_as_its_owner_or_else_its_slot(lab):
    domain = "printf 'UID_DOMAIN = lab\\nTRUST_UID_DOMAIN = true\\n' >/etc/condor/config.d/60-domain.conf"
    for host in ("ap", "w3"):
        lab.ssh(host, f"{domain} && systemctl reload condor").succeeded()
    wait_for(lambda: lab.condor("condor_config_val -schedd UID_DOMAIN") == "lab")
    jobs = [lab.submit("w3", 2001), lab.submit("w3", 2002, "run_as_owner=false")]
    owner, slot = (lab.ssh("w3", f"ps -o user:20= {process(lab, 'w3', s)}").output.strip() for s in (2001, 2002))
    assert (owner, slot.startswith("roost-slot1_")) == ("alice", True)
    lab.condor(f"condor_rm {' '.join(jobs)}")


def test_a_host_that_leaves_the_inventory_loses_its_rule_and_an_unreachable_one_does_not(lab, running):
    away = lab.folder / "away.yml"
    away.write_text(yaml.safe_dump({"roost_workers": {"hosts": {"w1": {"ansible_port": 8080}}}}))
    assert "UNREACHABLE" in lab.play(MACHINES, "-v", "-i", away, "--limit", "manager,ap,w1").failed().output
    assert (reaches(lab, "w3", "manager"), reaches(lab, "w1", "manager")) == (False, True)
    assert [(NEWCOMER in rules(lab, host), SECOND in rules(lab, host)) for host in POOL[:2]] == [(False, True)] * 2
    assert undisturbed(lab, running)
