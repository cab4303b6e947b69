"""What a step has done to a campaign's tasks, in sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ..errors import counted
from ..model.tasks import TaskStatus

NAMED = 5  # tasks in a sentence


class Notes:
    def __init__(self, campaign: str) -> None:
        self._campaign = campaign
        self._tasks = Counter[tuple[str, str]]()
        self._labels: dict[tuple[str, str], list[str]] = defaultdict(list)

    def add(self, verb: str, reason: str, label: str) -> None:
        self._tasks[verb, reason] += 1
        if self._tasks[verb, reason] <= NAMED:
            self._labels[verb, reason].append(label)

    def submitted(self, status: TaskStatus) -> None:
        self.add("Submit", status.start.reason if status.start else "", status.task.label)

    def sentences(self) -> list[str]:
        return [self.sentence(*topic, self._labels[topic], tasks) for topic, tasks in self._tasks.items()]

    def sentence(self, verb: str, reason: str, labels: Iterable[str], tasks: int) -> str:
        return f"{verb} {counted(tasks, 'task')} of {self._campaign} ({reason}): {first_labels(labels, tasks)}"


def first_labels(labels: Iterable[str], tasks: int) -> str:
    return ", ".join(labels) + (f" and {tasks - NAMED:,} more" if tasks > NAMED else "")
