"""Reading a campaign's tables, templates and inputs, through the shipment."""

from __future__ import annotations

import os
import re
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..engines.contents import read_app
from ..errors import RoostError
from ..shipping import File, Shipment, dangling_text
from ..spec.campaigns import Campaign, Input
from ..spec.columns import Kept, Uses, uses_of
from ..spec.fields import IDENTIFIER
from ..spec.points import MOST_TASKS
from ..spec.table_cells import Column
from ..spec.tables import Remarks, read_table
from ..spec.tasks import Expansion, Task
from ..spec.templates import render_template
from .parameters import refuse_named_clashes, refuse_overwriting

REMARKS, KEPT = "table_remarks", "kept_columns"  # parts of a shipment's listing, by campaign


@dataclass(frozen=True)
class Given:
    """What a task finds in its folder, by name."""

    files: Mapping[str, File] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    digests: dict[str, Any] = field(default_factory=dict)  # one for each input and template
    lacking: str | None = None


NOTHING = Given()


def expand(campaign: Campaign, shipment: Shipment) -> Expansion:
    analysis = read_app(campaign.app, shipment).analysis
    entry, rows = analysis.entry, read_rows(campaign, shipment)
    remarks, kept = remarks_on(campaign.name, shipment), kept_by(campaign, shipment)
    expansion = Expansion(campaign, rows, entry.words, _words(campaign, shipment), remarks, kept)
    refuse_overwriting(campaign, entry, expansion.points.values())
    refuse_named_clashes(campaign, analysis.named_clashes, expansion.points.values())
    return expansion


def column_uses(campaign: Campaign, shipment: Shipment) -> Uses:
    titles = read_rows(campaign, shipment)[0]
    return uses_of(campaign, titles, read_app(campaign.app, shipment).analysis.entry.words, _words(campaign, shipment))


def _words(campaign: Campaign, shipment: Shipment) -> set[str]:
    return {word for text in template_texts(campaign, shipment).values() for word in re.findall(IDENTIFIER, text)}


def read_rows(campaign: Campaign, shipment: Shipment) -> list[dict[str, Any]]:
    if (table := campaign.table) is None:
        return []
    where = f"{campaign.where}.table"

    def read() -> list[dict[str, Any]]:
        rows, remarks = read_table(table, shipment.locate(table.path, where, "file"), where, MOST_TASKS)
        columns = {name: vars(column) for name, column in remarks.columns.items()}
        shipment.remembered(REMARKS, campaign.name, lambda: {**vars(remarks), "columns": columns})
        return rows

    return shipment.remembered("tables", campaign.name, read)


def remarks_on(campaign: str, shipment: Shipment) -> Remarks:
    """On a table that has been read."""
    listed = shipment.listing.get(REMARKS, {}).get(campaign, {"columns": {}})
    return Remarks(**{**listed, "columns": {name: Column(**column) for name, column in listed["columns"].items()}})


def kept_by(campaign: Campaign, shipment: Shipment) -> Kept:
    """Nothing on the controller, which does not know the results."""
    return Kept(**shipment.listing.get(KEPT, {}).get(campaign.name, {}))


def template_texts(campaign: Campaign, shipment: Shipment) -> dict[str, str]:
    where = f"{campaign.where}.templates"

    def read(name: str) -> str:
        try:
            return shipment.remembered(
                "texts", name, lambda: shipment.locate(name, where, "file").read_text("utf-8-sig")
            )
        except UnicodeDecodeError as error:
            raise RoostError(f"{where}: expected UTF-8 in {name}, found another encoding. Save it as UTF-8.") from error

    return {name: read(name) for name in campaign.templates.values() if shipment.has(name)}


def given_to(task: Task, campaign: Campaign, shipment: Shipment, *, render: bool = True) -> Given:
    if not task.inputs and not task.templates:
        return NOTHING
    files: list[dict[str, File]] = []
    links: dict[str, str] = {}
    digests: dict[str, Any] = {}
    for name, source in task.inputs.items():
        if not shipment.has(source.path):
            continue
        where = f"{campaign.where}.inputs"
        if lacking := _lacking(source, shipment, where):
            return Given(lacking=lacking)
        if source.link:
            links[name] = digests[name] = source.path  # its contents are a part of the key by themselves
        else:
            found, digests[name] = shipment.placed(source.path, name, f"{where} of {task.label}")
            files.append(found)
    sources = template_texts(campaign, shipment) if render else {}
    texts = {
        name: render_template(file, sources[file], task, campaign)
        for name, file in task.templates.items()
        if file in sources
    }
    return Given(ChainMap(*reversed(files)), texts, links, {**digests, **texts})


def _lacking(source: Input, shipment: Shipment, where: str) -> str | None:
    """One subject's missing data fails that task alone. A missing file of the project is a mistake, and raises."""
    path = source.path
    lacking: dict[str, str] = shipment.listing.setdefault("lacking", {})
    if path in lacking:
        return lacking[path]
    try:
        if source.link:
            dangling = None if shipment.link(path, where) else path
        else:
            if path not in shipment.listing.get("data", ()):
                shipment.data(path, where)
            dangling = shipment.dangling("data", path)
    except (RoostError, OSError) as error:
        if not os.path.isabs(path):
            raise
        return lacking.setdefault(path, str(error))
    return dangling and f"{where}: {dangling_text(dangling)}"
