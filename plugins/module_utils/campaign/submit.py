"""Handing tasks to the scheduler."""

from __future__ import annotations

import shlex
import shutil
from dataclasses import replace

from ..home import Workspace, new_tag
from ..schedulers.base import Batch, Scheduler, job_name
from ..spec.tasks import Task
from .ledger import Ledger, Record, State
from .manifest import write_manifest
from .plan import Start
from .wanted import Wanted


def submit(starts: list[Start], wanted: Wanted, ledger: Ledger, workspace: Workspace, scheduler: Scheduler) -> None:
    """Record the intent, then submit jobs that bear its tag: after a crash between the two, the queue tells."""
    tag = new_tag()
    campaign = wanted.campaign
    batch = Batch(tag, campaign.name, workspace.batch(tag), wanted.build.archive, len(starts), campaign.resources)

    batch.folder.mkdir(parents=True)
    shutil.copyfile(wanted.wrapper, batch.folder / "job.sh")
    (batch.folder / "job.sh").chmod(0o755)
    records = []
    for number, start in enumerate(starts):
        goal = start.goal
        write_manifest(batch.folder / f"{number}.mat", campaign.app.entry, goal.task.arguments)
        (batch.folder / f"{number}.sh").write_text(job_settings(wanted, goal.task), "utf-8")
        records.append(
            Record(goal.task.label, State.QUEUED, goal.key, goal.resources, job_name(tag, number), start.attempt)
        )

    ledger.commit(records)
    ids = scheduler.submit(batch)
    ledger.commit(replace(record, job_id=job_id) for record, job_id in zip(records, ids))


def job_settings(wanted: Wanted, task: Task) -> str:
    """The variables that `worker/job.sh` reads."""
    resources = wanted.campaign.resources
    environment = [f"{name}={value}" for name, value in wanted.engine.environment.items()]
    return (
        f"app={shlex.quote(wanted.build.archive.name)}\n"
        f"command=({shlex.join(wanted.engine.command)})\n"
        f"environment=({shlex.join(environment)})\n"
        f"outputs=({shlex.join(task.outputs)})\n"
        f"cpus={resources.cpus}\n"
        f"time_limit={resources.time or 0}\n"
    )
