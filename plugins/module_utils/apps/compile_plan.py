"""The submit host's part in compiling: which builds are lacking, and which MATLAB is to make each."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import RoostError, listing
from ..spec.apps import App
from ..spec.project import Project
from ..store.layout import Workspace
from ..store.manifest import FileManifest
from . import build_cache
from .builds import Build, describe_build, variants
from .compiled import Compiled
from .installations import Installation
from .runtime_selection import installation_of, select_runtime

_SETTING = "roost_build_matlab"


@dataclass
class Target:
    """A build that the project needs."""

    apps: list[App]  # all that share it
    cpus: int
    build: Build
    matlab: Installation

    @property
    def made(self) -> Compiled:
        return Compiled(self.matlab.release or "", self.matlab.update)

    @property
    def title(self) -> str:
        threads = "one thread" if self.cpus == 1 else "several threads"
        return f"{listing(dict.fromkeys(app.name for app in self.apps))} with {self.matlab.title}, for {threads}"


@dataclass
class Plan:
    compile: list[Target] = field(default_factory=list)
    reuse: list[Target] = field(default_factory=list)  # in the cache, but another build is the current one
    unchecked: list[str] = field(default_factory=list)  # apps that keep their builds, for want of a MATLAB


def plan_compiles(
    project: Project, manifest: FileManifest, workspace: Workspace, matlabs: Sequence[Installation], host: str
) -> Plan:
    """List the builds to make. No licence is taken for one that no runtime could run."""
    plan = Plan()
    targets: dict[str, Target] = {}
    for app, cpus in variants(project):
        if not app.is_compiled:
            continue
        build = describe_build(app, manifest, workspace, cpus)
        if not matlabs and build.archive.exists():
            plan.unchecked.append(app.name)
            continue
        matlab = _choose_matlab(app, matlabs, host)
        targets.setdefault(build.key, Target([], cpus, build, matlab)).apps.append(app)
    for build_key, target in targets.items():
        archive = build_cache.archive_of(build_key, target.made, workspace)
        if not archive.exists():
            plan.compile.append(target)
        elif archive != target.build.archive:
            plan.reuse.append(target)
    return plan


def _choose_matlab(app: App, matlabs: Sequence[Installation], host: str) -> Installation:
    """Of those whose build some runtime can run: the release of the app's own runtime, and then the newest."""
    if not matlabs:
        raise RoostError(
            f"{app.where}: expected MATLAB with MATLAB Compiler on {host}, to compile it for MATLAB Runtime, found "
            f"none. Put a host that has them in the group roost_build, and set {_SETTING} to MATLAB's root there. "
            "Or give a finished executable as `binary`."
        )
    preferred = app.runtime and (app.runtime.release or installation_of(app.runtime, dry_run=True).release)
    refusals = []
    for matlab in sorted(matlabs, key=lambda each: (each.release == preferred, each.release, each.update or 0))[::-1]:
        try:
            select_runtime(app, Compiled(matlab.release or "", matlab.update), dry_run=True, verb="would be")
        except RoostError as error:
            refusals.append(f"{error} Or set {_SETTING} to another MATLAB than {matlab.root} on {host}.")
        else:
            return matlab
    raise RoostError(refusals[0])
