"""An MPI job in HTCondor's parallel universe.

All procs of a parallel cluster start together or not at all, so a cluster is one gang, and never a list of jobs.
"""

from collections.abc import Sequence

from ...disk import digest
from ...model.jobs import Slot
from ...model.offers import fitting
from ...spec.resources import Resources
from ..base import Batch

SCRIPT_NAME = "gang.sh"
_MOST_CHOICES = 200  # workers that one part's requirements name


def as_gang(description: dict[str, str], batch: Batch, slots: Sequence[Slot]) -> tuple[dict[str, str], list[str]]:
    """The description of the batch's only job, and for each of its procs the workers that `$(workers)` stands for."""
    request = batch.resources
    groups = _apart(request, [slot for slot in slots if slot.worker not in batch.avoid], batch.tag)
    conditions = [description.get("requirements"), groups and 'stringListMember(TARGET.Machine, "$(workers)")']
    return {
        # Each part would send a named output, even an empty one. Unnamed, only the first has a new file to send.
        **{key: text for key, text in description.items() if key != "transfer_output_files"},
        "universe": "parallel",
        "machine_count": "1" if groups else str(request.parts),
        "executable": str(batch.folder / SCRIPT_NAME),
        "arguments": f"0 {request.ranks_per_node or 1}",
        "transfer_input_files": f"job.sh, {description['transfer_input_files']}",
        "requirements": " && ".join(str(condition) for condition in conditions if condition) or "true",
        "My.WantIOProxy": "true",
    }, groups


def _apart(request: Resources, slots: Sequence[Slot], tag: str) -> list[str]:
    """HTCondor would put several parts on one worker. So each gets workers of its own, dealt anew for each gang."""
    workers = sorted({slot.worker for slot in fitting(slots, request)}, key=lambda worker: digest([tag, worker]))
    if not request.ranks_per_node or not 1 < request.parts <= len(workers):
        return []
    return [" ".join(workers[part :: request.parts][:_MOST_CHOICES]) for part in range(request.parts)]
