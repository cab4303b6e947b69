"""Which policy modules to load or remove: a pure function of those needed and those installed."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...errors import listing
from . import rules
from .store import PRIORITY, Installed, PolicyModule


@dataclass
class Plan:
    load: list[PolicyModule] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan(modules: list[PolicyModule], installed: list[Installed]) -> Plan:
    made = Plan()
    for module in modules:
        copies = [copy for copy in installed if copy.name == module.name]
        _consider(module, max(copies, key=lambda copy: copy.priority, default=None), made)
    has_own = any((copy.name, copy.priority) == (rules.NAME, PRIORITY) for copy in installed)
    if has_own and all(module.name != rules.NAME for module in modules):
        made.remove.append(rules.NAME)
        made.actions.append(f"Remove the module {rules.NAME}, since selinux_runtime_paths is empty.")
    if not any(copy.name == "condor" and not copy.disabled for copy in installed):
        made.notes.append("The policy's own module condor is off or absent, so HTCondor has no domains of its own.")
    return made


def _consider(module: PolicyModule, ruling: Installed | None, made: Plan) -> None:
    """What an administrator has disabled or overridden stays so."""
    differs = ruling is None or ruling.checksum != module.checksum
    if ruling and ruling.disabled:
        made.notes.append(f"The module {module.name} is disabled, and stays so. Run semodule -e {module.name} for it.")
        return
    if ruling and differs and ruling.priority > PRIORITY:
        made.notes.append(
            f"Another module {module.name} rules at priority {ruling.priority}, and stays. "
            f"Run semodule -X {ruling.priority} -r {module.name} to give it up."
        )
        return
    if differs:
        made.load.append(module)
        reason = "the installed one differs" if ruling else "it is missing"
        made.actions.append(f"Load the module {module.package or module.name}, since {reason}.")
    if module.permissive:
        made.notes.append(
            f"{module.package} makes these domains permissive: {listing(module.permissive)}. SELinux logs what they "
            "do against the policy, and does not stop it. The rest of the host stays as it is."
        )
