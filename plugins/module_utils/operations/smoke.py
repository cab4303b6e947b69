"""`smoke`: one trial call of a new build on the build host, made and read as a job of one task would be."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ..apps.compile_plan import Target
from ..apps.launch import compiled_launch, with_settings
from ..apps.recipes import archive_of
from ..commands import run
from ..errors import RoostError
from ..job import diagnosis
from ..job.archive import unpack
from ..job.files import Call, job_files, wrapper
from ..store.layout import Home, Workspace
from ..store.orders import ProjectSnapshot
from ..tasks.resolve import resolve_campaign

_TIME_LIMIT = 600  # seconds
_NAME = "smoke"


def trial_files(target: Target, snapshot: ProjectSnapshot, home: Home, workspace: Workspace) -> dict[str, bytes]:
    """The job's files, by name. The MATLAB that compiles serves as its Runtime."""
    app = target.apps[0]
    if app.smoke is None:
        return {}
    given = "params" if isinstance(app.smoke, dict) else "args"
    campaign = {"app": app.name, "resources": {"cpus": target.cpus}, given: app.smoke}
    variables = {**snapshot.variables, "campaigns": {_NAME: campaign}, "default_resources": {}}
    try:
        resolved = resolve_campaign(ProjectSnapshot(variables, snapshot.manifest), _NAME, home, workspace, dry_run=True)
    except RoostError as error:
        raise RoostError(str(error).replace(f"roost_campaigns.{_NAME}.{given}", f"{app.where}.smoke")) from error
    build = replace(target.build, archive=archive_of(target.build.recipe, target.made, workspace))
    launch = with_settings(compiled_launch(app, build, target.matlab, target.cpus), app)
    calls = [Call(spec) for spec in resolved.specs.values()]
    files = job_files(_NAME, calls, replace(resolved, build=build, launch=launch), _TIME_LIMIT)
    written = {name: contents for name, contents in files.items() if isinstance(contents, bytes)}
    return {**written, "job.sh": wrapper(snapshot.manifest)}


def run_trial(folder: Path, archive: Path, where: str) -> None:
    (folder / archive.name).symlink_to(archive)
    run("env", "--chdir", folder, "bash", "job.sh", _NAME, purpose=f"run {where}.smoke")
    marks = unpack(folder / f"{_NAME}.tar", folder / "delivered", 1)
    if marks is None:
        raise RoostError(f"{where}.smoke: the trial call left no record. Check the free space in {folder.parents[1]}.")
    if problem := diagnosis.fault(marks, 0, folder / "delivered", _TIME_LIMIT):
        raise RoostError(
            f"{where}.smoke: expected the trial call to end well, found {problem.cause}: {problem.detail}. "
            f"The build is not kept. Mend the app's code, or its smoke, include or path."
        )
