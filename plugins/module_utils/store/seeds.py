"""What a campaign's seeds are drawn from, if it sets no `seed`."""

from __future__ import annotations

from ..spec.campaigns import Campaign
from .layout import Workspace
from .ledger import segments, store

_NOTE = "seeds.json"


def seed_of(campaign: Campaign, workspace: Workspace) -> int | None:
    """None stands for its name. A campaign that began in format 1 has no note, and keeps that format's 0."""
    folder = workspace.ledger(campaign.name)
    if campaign.seed is None and segments(folder) and not (folder / _NOTE).exists():
        return 0
    return campaign.seed


def note_beginning(campaign: Campaign, workspace: Workspace) -> None:
    """Called before the campaign's first record is written."""
    folder = workspace.ledger(campaign.name)
    if not segments(folder) and not (folder / _NOTE).exists():
        store(folder / _NOTE, {"default": "name"})
