"""Planning policy modules, and explaining rejections and denials."""

from pathlib import Path

import pytest

from plugins.module_utils.site.selinux import denials, rules, store
from plugins.module_utils.site.selinux.plan import plan

SHIPPED = store.PolicyModule(
    "htcondor",
    "(typeattributeset cil_gen_require sshd_net_t)\n(typepermissive condor_startd_t)\n(allow a_t b_t (file (watch)))\n",
    Path("/usr/share/condor/htcondor.pp"),
)
LOADED = "type=MAC_POLICY_LOAD msg=audit(2000.1:9): auid=0 ses=1 lsm=selinux res=1"


def listed(*lines):
    return store.parse_listing("\n".join(["100 condor           pp          sha256:aa", *lines]))


def avc(rights, details, target, kind, domain="condor_startd_t", permissive=0, time=2000):
    return (
        f'type=AVC msg=audit({time}.512:88): avc:  denied  {{ {rights} }} for  pid=912 comm="load" {details} '
        f"scontext=system_u:system_r:{domain}:s0 tcontext=system_u:object_r:{target}:s0 tclass={kind} "
        f"permissive={permissive}"
    )


@pytest.mark.parametrize(
    ("lines", "loads", "note"),
    [
        ([], True, "permissive: condor_startd_t."),
        (["400 htcondor pp          sha256:bb"], True, "permissive"),
        ([f"400 htcondor pp          {SHIPPED.checksum}"], False, "permissive"),
        ([f"400 htcondor pp  {SHIPPED.checksum}", "200 htcondor pp  sha256:bb"], False, "permissive"),
        (["500 htcondor cil  sha256:bb", f"400 htcondor pp  {SHIPPED.checksum}"], False, "priority 500"),
        (["400 htcondor pp disabled sha256:bb"], False, "semodule -e htcondor"),
    ],
)
def test_a_module_is_loaded_if_it_is_missing_or_differs(lines, loads, note):
    made = plan([SHIPPED], listed(*lines))
    assert (made.load, bool(made.actions)) == ([SHIPPED] * loads, loads)
    assert [note in text for text in made.notes] == [True]


def test_only_roosts_own_module_is_ever_removed():
    made = plan([], listed("400 htcondor pp  sha256:bb", "400 roost_runtime cil  sha256:cc"))
    assert made.remove == ["roost_runtime"]
    assert plan([], listed("400 htcondor pp  sha256:bb")).actions == []


def test_a_policy_without_domains_for_htcondor_is_noted():
    assert "no domains" in plan([], store.parse_listing("100 condor pp disabled sha256:aa")).notes[0]


def test_roosts_module_only_reads_and_runs():
    text = rules.module_text(["root_t", "nfs_t", "default_t"])
    assert text == rules.module_text(["default_t", "root_t"])
    assert "(allow condor_startd_t default_t (dir (getattr search)))" in text
    assert not [word for word in ("write", "append", "create", "execmod", "permissive") if word in text]


@pytest.mark.parametrize(
    ("complaint", "said"),
    [
        ("Failed to resolve typeattributeset statement at /m/400/htcondor/cil:1", "this policy has no sshd_net_t."),
        ("Failed to resolve allow statement at /m/400/htcondor/cil:3", "in the rule (allow a_t b_t (file (watch)))"),
        ("No space left on device", "No space left on device"),
    ],
)
def test_a_rejection_names_what_the_policy_lacks(complaint, said):
    text = store.rejection(complaint, [SHIPPED])
    assert [part in text for part in (said, "The policy is as it was.", "selinux_htcondor_module")] == [True] * 3


@pytest.mark.parametrize(("flag", "mode"), [(None, "disabled"), ("0", "permissive"), ("1", "enforcing")])
def test_the_mode_is_the_kernels(tmp_path, monkeypatch, flag, mode):
    monkeypatch.setattr(store, "ENFORCE", tmp_path / "enforce")
    if flag:
        store.ENFORCE.write_text(flag)
    assert store.mode() == mode


@pytest.mark.parametrize(
    ("line", "what", "remedy"),
    [
        (avc("map", 'path="/s/a.so"', "nfs_t", "file"), "a job (load) load the file /s/a.so on NFS", "Run the role"),
        (avc("read", "name=6120620A", "nfs_t", "file"), r"read the file a b\n on NFS", "Run the role"),
        (avc("write", 'name="x"', "nfs_t", "dir"), "write to the folder x", "only read and run"),
        (avc("execute", 'name="a"', "default_t", "file"), "run the file a labelled default_t", "semanage fcontext"),
        (avc("execstack", "", "condor_startd_t", "process"), "run code in its stack", "(process (execstack))"),
        (avc("execmod", 'path="/a"', "nfs_t", "file"), "patch the code of the file /a", "nfs_t (file (execmod))"),
        (avc("name_connect", "dest=27000", "port_t", "tcp_socket"), "connect to the port 27000", "setsebool"),
        (
            avc("chown", "capability=0", "condor_master_t", "capability", "condor_master_t"),
            "HTCondor's master (load) use root's power chown",
            "(allow condor_master_t condor_master_t (capability (chown)))",
        ),
    ],
)
def test_a_denial_is_put_in_plain_words(line, what, remedy):
    (explained,) = denials.explain(denials.parse([line, line], 0))
    assert what in explained["what"]
    assert explained["what"].endswith("2 times.")
    assert remedy in explained["remedy"]


def test_only_recent_denials_of_htcondor_under_this_policy_count():
    lines = [
        avc("read", 'name="mended"', "nfs_t", "file"),
        LOADED,
        avc("read", 'name="old"', "nfs_t", "file", time=999),
        avc("read", 'name="other"', "nfs_t", "file", domain="getty_t"),
        avc("read", 'name="logged"', "nfs_t", "file", permissive=1),
        avc("read", 'name="journal"', "nfs_t", "file").replace("type=AVC msg=audit(2000.512:88):", "AVC"),
    ]
    found = denials.parse(lines, 1000)
    assert [(denial.name, denial.blocked) for denial in found] == [("logged", False), ("journal", True)]
