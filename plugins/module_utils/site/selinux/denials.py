"""What SELinux has denied to HTCondor and its jobs, from the audit records into plain words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...commands import run
from ...errors import counted, listing
from .rules import JOB_DOMAIN

AUDIT_LOG = Path("/var/log/audit/audit.log")

_READING = frozenset({"execute", "execute_no_trans", "getattr", "ioctl", "map", "open", "read", "search"})
_FILES = ("dir", "file", "lnk_file", "filesystem")
_VERBS = {
    "search": "enter",
    "getattr": "look at",
    "execute": "run",
    "execute_no_trans": "run",
    "map": "load",
    "execmod": "patch the code of",
    "add_name": "write to",
    "write": "write to",
    "unlink": "delete",
    "name_connect": "connect to",
}
_NOUNS = {"dir": "folder", "lnk_file": "link", "filesystem": "file system", "tcp_socket": "port"}
_OWN_MEMORY = {"execstack": "its stack", "execmem": "writable memory", "execheap": "its heap"}


@dataclass(frozen=True)
class Denial:
    domain: str
    target: str
    kind: str
    rights: frozenset[str]
    name: str
    program: str
    blocked: bool


def records(since: float) -> list[str]:
    """Without auditd, the records are in the journal."""
    if AUDIT_LOG.exists():
        logs = [log for log in (Path(f"{AUDIT_LOG}.1"), AUDIT_LOG) if log.exists() and log.stat().st_mtime >= since]
        return [line for log in logs for line in log.read_text("utf-8", "replace").split("\n")]
    options = ("--output=cat", f"--since=@{since:.0f}", "_TRANSPORT=audit", "_TRANSPORT=kernel")
    return run("journalctl", *options, purpose="read the journal").splitlines()


def parse(lines: Iterable[str], since: float) -> list[Denial]:
    """Those under the present policy: the last load may have mended what came before it."""
    found: list[Denial] = []
    for line in lines:
        stamp = re.search(r"audit\((\d+)", line)
        if re.match(r"(node=\S+ )?(type=)?MAC_POLICY_LOAD |audit: type=1403 ", line):
            found.clear()
        elif not (stamp and int(stamp[1]) < since) and (denial := _denial(line)):
            found.append(denial)
    return found


def explain(denials: Iterable[Denial]) -> list[dict[str, Any]]:
    """One entry for each domain and kind of target, the most frequent first."""
    alike = defaultdict(list)
    for denial in denials:
        alike[denial.domain, denial.target, denial.kind].append(denial)
    return [_explanation(group) for group in sorted(alike.values(), key=len, reverse=True)]


def _denial(line: str) -> Denial | None:
    found = re.search(
        r"avc: +denied +\{ (.+?) \} for (.*) scontext=\w+:\w+:(condor_\w+)\S* tcontext=\w+:\w+:(\w+)\S* tclass=(\w+)",
        line,
    )
    if not found:
        return None
    rights, details, domain, target, kind = found.groups()
    given = dict(re.findall(r"(\w+)=(\S+)", details))
    name = _decoded(given.get("path") or given.get("name", "")) or given.get("dest", "")
    blocked = "permissive=1" not in line[found.end() :]
    return Denial(domain, target, kind, frozenset(rights.split()), name, _decoded(given.get("comm", "")), blocked)


def _decoded(value: str) -> str:
    """The kernel writes a name in hexadecimal if it holds a space, a quote or anything unusual."""
    if re.fullmatch(r"([0-9A-F]{2})+", value):
        return repr(bytes.fromhex(value).decode("utf-8", "replace"))[1:-1]
    return value.strip('"')


def _explanation(group: list[Denial]) -> dict[str, Any]:
    first, rights = group[0], frozenset(right for denial in group for right in denial.rights)
    who = "a job" if first.domain == JOB_DOMAIN else f"HTCondor's {first.domain[len('condor_') : -len('_t')]}"
    programs = listing(sorted({denial.program for denial in group}), 3)
    names = sorted({denial.name for denial in group if denial.name})
    return {
        "domain": first.domain,
        "target": first.target,
        "class": first.kind,
        "permissions": sorted(rights),
        "count": len(group),
        "what": f"SELinux did not let {who} ({programs}) {_deed(first, rights, names)}, {counted(len(group), 'time')}.",
        "remedy": _remedy(first, rights),
    }


def _deed(denial: Denial, rights: frozenset[str], names: list[str]) -> str:
    if memory := [place for right, place in _OWN_MEMORY.items() if right in rights]:
        return f"run code in {' or '.join(memory)}"
    if denial.kind.startswith("cap"):
        return f"use root's power {listing(sorted(rights))}"
    verbs = " or ".join(sorted({_VERBS.get(right, right) for right in rights}))
    noun = _NOUNS.get(denial.kind, denial.kind.replace("_", " "))
    where = "on NFS" if denial.target == "nfs_t" else f"labelled {denial.target}"
    return f"{verbs} the {noun} {listing(names, 3)} {where}" if names else f"{verbs} a {noun} {where}"


def _remedy(denial: Denial, rights: frozenset[str]) -> str:
    by_job, on_files = denial.domain == JOB_DOMAIN, denial.kind in _FILES
    if by_job and on_files and denial.target == "nfs_t" and "execmod" not in rights:
        if rights <= _READING:
            return "Run the role selinux, with the share in roost_mounts or selinux_runtime_paths."
        return "Roost's module lets jobs only read and run what is on NFS. Have the job write in its own folder."
    if by_job and on_files and rights <= _READING:
        return (
            "If that is on the way to a share, run the role selinux again. If it is a runtime on a local disk, label "
            "it: semanage fcontext -a -t bin_t 'PREFIX(/.*)?' && restorecon -R PREFIX. If neither, "
            + _own_rule(denial, rights)
        )
    if "name_connect" in rights:
        return "If HTCondor should reach any port, run: setsebool -P condor_tcp_network_connect on."
    return "Roost's module does not cover this. If it is needed, " + _own_rule(denial, rights)


def _own_rule(denial: Denial, rights: frozenset[str]) -> str:
    rule = f"(allow {denial.domain} {denial.target} ({denial.kind} ({' '.join(sorted(rights))})))"
    return f"put {rule} in a file site.cil, and run: semodule -i site.cil."
