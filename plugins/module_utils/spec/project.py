"""A whole project: its apps, and its campaigns in an order in which parents come first."""

import graphlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import RoostError
from . import fields
from .apps import App, parse_apps
from .campaigns import Campaign, parse_campaigns
from .resources import SCHEDULERS
from .runtimes import parse_runtimes


@dataclass(frozen=True)
class Project:
    name: str
    apps: dict[str, App]
    campaigns: dict[str, Campaign]
    scheduler: str
    pool_grows: bool  # so a request that no worker meets yet is only a warning
    license_wait: int  # seconds

    def with_parents(self, names: Iterable[str]) -> list[Campaign]:
        """The campaigns named in `roost_only`, and all that they need. With no names, every one."""
        chosen = {fields.named(name, self.campaigns, "roost_only", "roost_campaigns").name for name in names}
        for campaign in reversed(self.campaigns.values()):
            if campaign.name in chosen:
                chosen.update(need.campaign for need in campaign.needs)
        return [campaign for name, campaign in self.campaigns.items() if name in chosen or not chosen]


def parse_project(raw: Mapping[str, Any]) -> Project:
    """`raw` holds the project's variables, without their prefix `roost_`."""
    runtimes = parse_runtimes(raw.get("runtimes"))
    allow_older = fields.boolean(raw.get("allow_older_update") or False, "roost_allow_older_update")
    apps = parse_apps(raw.get("apps"), runtimes, raw.get("default_runtime") or "", allow_older_update=allow_older)
    campaigns = parse_campaigns(raw.get("campaigns"), apps, raw.get("default_resources"))
    folders: dict[str, str] = {}
    for campaign in campaigns.values():
        for need in campaign.needs:
            fields.named(need.campaign, campaigns, f"{campaign.where}.needs", "roost_campaigns")
        if campaign.results_dir and (other := folders.setdefault(campaign.results_dir, campaign.name)) != campaign.name:
            raise RoostError(f"{campaign.where}.results_dir: the campaign {other} has it too. Give each its own.")
    needs = {name: [need.campaign for need in campaign.needs] for name, campaign in campaigns.items()}
    ordered = {name: campaigns[name] for name in parents_first(needs)}
    name, wait = fields.text(raw.get("name"), "roost_project_name"), raw.get("license_wait")
    scheduler = fields.one_of(*SCHEDULERS)(raw.get("scheduler") or SCHEDULERS[0], "roost_scheduler")
    pool_grows = fields.boolean(raw.get("pool_grows") or False, "roost_pool_grows")
    license_wait = fields.seconds("1h" if wait in (None, "") else wait, "roost_license_wait", least=0)
    return Project(name, apps, ordered, scheduler, pool_grows, license_wait)


def parents_first(needs: Mapping[str, Iterable[str]]) -> list[str]:
    try:
        return list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        cycle = " needs ".join(reversed(error.args[1]))
        raise RoostError(f"roost_campaigns: found a cycle: {cycle}. Remove one of these from `needs`.") from error
