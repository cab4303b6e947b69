"""What a step has done to a campaign's tasks, in sentences."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from ..errors import counted, listing


class Notes:
    def __init__(self, campaign: str) -> None:
        self._campaign = campaign
        self._labels: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)

    def add(self, verb: str, reason: str, label: str) -> None:
        self._labels[verb, reason][label] = None

    def sentences(self) -> list[str]:
        return [self.sentence(verb, reason, labels) for (verb, reason), labels in self._labels.items()]

    def sentence(self, verb: str, reason: str, labels: Collection[str]) -> str:
        return f"{verb} {counted(len(labels), 'task')} of {self._campaign} ({reason}): {listing(labels, 5)}"
