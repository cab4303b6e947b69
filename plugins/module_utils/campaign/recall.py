"""Wanting again what an earlier call has ordered."""

from __future__ import annotations

from collections.abc import Iterable

from ..home import Home, Workspace
from ..spec.project import parents_first
from .orders import Wish, read_order
from .wanted import Wanted, want


class Recall:
    """Expands a campaign once for as long as its order stands."""

    def __init__(self, home: Home, workspace: Workspace) -> None:
        self._home, self._workspace = home, workspace
        self._known: dict[tuple[str, str], Wanted] = {}

    def ordered(self, names: Iterable[str]) -> tuple[list[Wanted], dict[str, str]]:
        """These campaigns and all that they need, parents first, and the identities of their orders."""
        wishes: dict[str, Wish] = {}
        known, identities = {}, {}
        unseen = list(names)
        while unseen:
            if (name := unseen.pop(0)) in identities:
                continue
            order = read_order(self._workspace, name)
            wanted = self._known.get((name, order.wish))
            if wanted is None:
                if order.wish not in wishes:
                    wishes[order.wish] = Wish.kept(order.wish, self._workspace)
                wanted = want(wishes[order.wish], name, self._home, self._workspace)
            known[name, order.wish], identities[name] = wanted, order.identity
            unseen += [need.campaign for need in wanted.campaign.needs]
        self._known = known
        by_name = {name: wanted for (name, wish), wanted in known.items()}
        needs = {name: [need.campaign for need in wanted.campaign.needs] for name, wanted in by_name.items()}
        return [by_name[name] for name in parents_first(needs)], identities
