"""Wanting again what an earlier call has ordered."""

from __future__ import annotations

from collections.abc import Iterable

from ..spec.project import parents_first
from ..store.layout import Home, Workspace
from ..store.orders import ProjectSnapshot, read_request
from ..tasks.resolve import ResolvedCampaign, resolve_campaign


class Recall:
    """Expands a campaign once for as long as its order stands."""

    def __init__(self, home: Home, workspace: Workspace) -> None:
        self._home, self._workspace = home, workspace
        self._known: dict[tuple[str, str], ResolvedCampaign] = {}

    def ordered(self, names: Iterable[str]) -> tuple[list[ResolvedCampaign], dict[str, str]]:
        """These campaigns and all that they need, parents first, and the identities of their orders."""
        snapshots: dict[str, ProjectSnapshot] = {}
        known, identities = {}, {}
        unseen = list(names)
        while unseen:
            if (name := unseen.pop(0)) in identities:
                continue
            order = read_request(self._workspace, name)
            resolved = self._known.get((name, order.snapshot))
            if resolved is None:
                if order.snapshot not in snapshots:
                    snapshots[order.snapshot] = ProjectSnapshot.kept(order.snapshot, self._workspace)
                resolved = resolve_campaign(snapshots[order.snapshot], name, self._home, self._workspace)
            known[name, order.snapshot], identities[name] = resolved, order.identity
            unseen += [need.campaign for need in resolved.campaign.needs]
        self._known = known
        by_name = {name: resolved for (name, snapshot), resolved in known.items()}
        needs = {name: [need.campaign for need in resolved.campaign.needs] for name, resolved in by_name.items()}
        return [by_name[name] for name in parents_first(needs)], identities
