"""What the planner is told, beyond one task."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..model.jobs import Slot
from ..model.offers import fitting
from ..model.tasks import RunRequest
from ..spec.campaigns import Campaign
from ..spec.resources import Resources
from .worker_health import WorkerHealth


@dataclass(frozen=True)
class Facts:
    campaign: Campaign
    resources: str  # digests of the campaign's request, and of its limits on retries
    retry: str
    now: float
    request: RunRequest = field(default_factory=RunRequest)
    license_wait: int = 0
    changed_files: Mapping[str, Collection[str]] = field(default_factory=dict)  # the latest, by part of the key
    unqualified: Collection[str] = ()  # the workers that failed `qualify`
    health: WorkerHealth = field(default_factory=WorkerHealth)
    slots: Sequence[Slot] = ()  # empty unless a failure makes them matter
    aborted_after: int = 0  # the number of failed tasks, once it has reached abort_after_failures
    unmatchable: Mapping[tuple[int, int], str] = field(default_factory=dict)  # why, by memory and disk

    def to_avoid(self, tried_on: Iterable[str], slots: Sequence[Slot], request: Resources) -> tuple[str, ...]:
        """The workers that an attempt is to keep off. A bad worker is better than none."""
        avoid = {*self.health.bad, *self.unqualified, *tried_on}
        others_fit = not slots or any(slot.worker not in avoid for slot in fitting(slots, request))
        return tuple(sorted(avoid)) if others_fit else ()
