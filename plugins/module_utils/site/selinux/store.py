"""The host's policy modules, through semodule."""

from __future__ import annotations

import hashlib
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...commands import run
from ...errors import RoostError

ENFORCE = Path("/sys/fs/selinux/enforce")
PRIORITY = 400  # semodule's default, so that HTCondor's RPM and Roost replace each other's copy
_TO_CIL = "/usr/libexec/selinux/hll/pp"


@dataclass(frozen=True)
class Installed:
    name: str
    priority: int
    checksum: str
    disabled: bool


@dataclass(frozen=True)
class PolicyModule:
    name: str
    cil: str
    package: Path | None = None  # the .pp that it comes from

    @property
    def checksum(self) -> str:
        """As semodule reckons it: of the CIL, also for a .pp."""
        return "sha256:" + hashlib.sha256(self.cil.encode()).hexdigest()

    @property
    def permissive(self) -> list[str]:
        return sorted(re.findall(r"\(typepermissive (\w+)\)", self.cil))


def mode() -> str:
    if not ENFORCE.exists():
        return "disabled"
    return "enforcing" if ENFORCE.read_text("ascii").strip() == "1" else "permissive"


def from_package(name: str, package: Path) -> PolicyModule:
    try:
        return PolicyModule(name, run(_TO_CIL, package, purpose=f"read {package} as a policy module"), package)
    except RoostError as error:
        raise RoostError(f"{error}\nInstall HTCondor's package again, or set selinux_htcondor_module: ''.") from error


def installed() -> list[Installed]:
    purpose = "list the policy's modules, which takes policycoreutils 3.4, or that of RHEL 8.6"
    return parse_listing(run("semodule", "--list-modules=full", "--checksum", purpose=purpose))


def parse_listing(text: str) -> list[Installed]:
    lines = re.findall(r"^(\d+) +(\S+) +\S+ +(disabled)? *(sha256:\w+)", text, re.MULTILINE)
    return [Installed(name, int(priority), checksum, bool(off)) for priority, name, off, checksum in lines]


def commit(load: Sequence[PolicyModule], remove: Sequence[str]) -> None:
    """In one transaction, which semodule carries out whole or not at all."""
    with tempfile.TemporaryDirectory() as scratch:
        steps = [f"--remove={name}" for name in remove]
        for module in load:
            text = Path(scratch, f"{module.name}.cil")
            text.write_text(module.cil, "utf-8")
            steps.append(f"--install={module.package or text}")
        try:
            run("semodule", f"--priority={PRIORITY}", *steps, purpose="change the policy")
        except RoostError as error:
            raise RoostError(rejection(str(error), load)) from error


def rejection(complaint: str, modules: Sequence[PolicyModule]) -> str:
    """semodule names only a line of a file that it has deleted again. That line is looked up in the module's CIL."""
    for module in modules:
        found = re.search(rf"Failed to resolve .*/{module.name}/cil:(\d+)", complaint)
        if found and module.package:
            line = "".join(module.cil.splitlines()[int(found[1]) - 1 :][:1]).strip()
            required = re.fullmatch(r"\(\w+ cil_gen_require (\w+)\)", line)
            lacking = f"has no {required[1]}" if required else f"lacks a name in the rule {line}"
            return (
                f"The policy rejects {module.package}: expected a module that fits this host's policy, found one "
                f"written for another, since this policy {lacking}. The policy is as it was. Update the policy's "
                "package, or go without the module by setting selinux_htcondor_module: ''."
            )
    hint = " To go without HTCondor's module, set selinux_htcondor_module: ''."
    return f"{complaint}\nThe policy is as it was." + hint * any(module.package for module in modules)
