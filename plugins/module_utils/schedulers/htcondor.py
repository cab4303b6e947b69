"""HTCondor, through its `htcondor2` bindings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ..disk import digest
from ..errors import RoostError
from ..home import Workspace
from .base import Batch, Job, JobState, job_name

_COMPLETED = 4
_STATES = {1: JobState.IDLE, 3: JobState.LEAVING, 5: JobState.HELD}  # any other has started, and not ended
_ATTRIBUTES = ["ClusterId", "ProcId", "JobStatus", "HoldReason", "RoostBatch"]


class HTCondor:
    def __init__(self, workspace: Workspace) -> None:
        self._project = digest(str(workspace.root.resolve()))

    def observe(self) -> dict[str, Job]:
        with _schedd("read the queue") as schedd:
            ads = schedd.query(f'RoostProject == "{self._project}" && JobStatus != {_COMPLETED}', _ATTRIBUTES)
        return {
            job_name(ad["RoostBatch"], ad["ProcId"]): Job(
                id=f"{ad['ClusterId']}.{ad['ProcId']}",
                state=_STATES.get(ad["JobStatus"], JobState.RUNNING),
                reason=ad.get("HoldReason", ""),
            )
            for ad in ads
        }

    def submit(self, batch: Batch) -> list[str]:
        with _schedd("submit jobs") as schedd:
            cluster = schedd.submit(_bindings().Submit(self.describe(batch)), count=batch.jobs).cluster()
        with suppress(RoostError), _schedd("ask for a match") as schedd:
            schedd.reschedule()  # only saves time
        return [f"{cluster}.{number}" for number in range(batch.jobs)]

    def remove(self, ids: Sequence[str]) -> None:
        listed = f'stringListMember(strcat(ClusterId, ".", ProcId), "{",".join(ids)}")'
        ours = f'RoostProject == "{self._project}" && {listed}'
        with _schedd("remove jobs") as schedd:
            schedd.act(_bindings().JobAction.Remove, ours, reason="withdrawn by Roost")

    def describe(self, batch: Batch) -> dict[str, str]:
        """The submit description. It holds only generated names and checked ones, so nothing needs quoting."""
        return {
            "batch_name": f"roost-{batch.campaign}",
            "My.RoostProject": f'"{self._project}"',
            "My.RoostBatch": f'"{batch.tag}"',
            "initialdir": str(batch.folder),
            "executable": str(batch.folder / "job.sh"),
            "arguments": "$(Process)",
            "environment": '"ROOST_WORKER=$$(Machine)"',
            "should_transfer_files": "YES",
            "when_to_transfer_output": "ON_EXIT",
            "transfer_input_files": f"{batch.app}, $(Process).sh, $(Process).mat",
            "transfer_output_files": "$(Process).tar",
            "log": "events.log",
            "notification": "Never",
            "request_cpus": str(batch.resources.cpus),
            "request_memory": f"{batch.resources.memory}MB",
            "request_disk": f"{batch.resources.disk}MB",
        }


def _bindings() -> Any:
    import htcondor2  # reads CONDOR_CONFIG when imported, and is not needed while nothing is queued

    return htcondor2


@contextmanager
def _schedd(purpose: str) -> Iterator[Any]:
    try:
        yield _bindings().Schedd()
    except Exception as error:  # the bindings raise many kinds, and other ones in each series
        raise RoostError(
            f"Could not {purpose} on HTCondor: {error} Nothing is lost: run again once condor_q answers on the "
            "submit host. (The provision stage starts a personal pool.)"
        ) from error
