"""Opening a port in whichever firewall is running. None is installed or started."""

import re
import shutil

from ..commands import capture, run


def open_port(port: int, *, dry_run: bool) -> list[str]:
    """Return what was done."""
    rule = f"{port}/tcp"
    due = {**_firewalld(rule), **_ufw(rule)}
    for command in () if dry_run else due.values():
        run(*command, purpose=f"open {rule}")
    return [f"Open {rule} in {where}" for where in due]


def _firewalld(rule: str) -> dict[str, list[str]]:
    """Both sets of rules are changed in place, since a reload would drop others that are not permanent."""
    if not shutil.which("firewall-cmd") or capture("firewall-cmd", "--state").returncode:
        return {}
    scopes = {"firewalld": [], "firewalld's permanent rules": ["--permanent"]}
    return {
        where: ["firewall-cmd", *scope, f"--add-port={rule}"]
        for where, scope in scopes.items()
        if capture("firewall-cmd", *scope, f"--query-port={rule}").returncode
    }


def _ufw(rule: str) -> dict[str, list[str]]:
    """A rule of the site's own for the port, whatever it says, is left to stand."""
    status = run("ufw", "status", purpose="ask ufw for its rules", env={"LC_ALL": "C"}) if shutil.which("ufw") else ""
    closed = "Status: active" in status and not re.search(rf"(?m)^{rule.removesuffix('/tcp')}(/tcp)? ", status)
    return {"ufw": ["ufw", "allow", rule]} if closed else {}
