"""Making sure that a campaign's parameters reach the code that they are meant for."""

import posixpath
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import Any

from ..apps.entries import Entry
from ..errors import RoostError
from ..spec.campaigns import Campaign
from ..spec.values import Params, placeholders, texts_in

_ABSENT = object()


def refuse_overwriting(campaign: Campaign, entry: Entry, points: Collection[Params]) -> None:
    if entry.words is None:
        given = {str(k): min(names) for k, each in enumerate(campaign.args) if (names := placeholders(repr(each)))}
    else:
        given = {name: name for name in _given(entry.overwrites, points)}
    for key, (file, line) in _in_use(entry.overwrites, campaign).items():
        if key in given:
            raise RoostError(
                f"{campaign.where}: expected the code to use the parameter {given[key]}, found that {file} line {line} "
                "overwrites or clears it first. Showing it is no use, nor is a read that may not happen. Remove that "
                "line or, if it means something else, rename one of the two."
            )
    for name, (file, line) in entry.own_constants.items() if not campaign.templates and not campaign.needs else ():
        if name in campaign.sweep and name not in campaign.placeholders:
            raise RoostError(
                f"{campaign.where}: expected the code to use the parameter {name}, found that {file} line {line} sets "
                f"its own. A function gets only {campaign.where}.args. Make {name} an argument and list it there or, "
                "if it means something else, rename one of the two."
            )


def refuse_named_clashes(campaign: Campaign, clashes: Mapping[str, str], points: Collection[Params]) -> None:
    """The code calls a function by a computed name, which a parameter may hold."""
    for value in chain(campaign.args, points) if clashes else ():
        for text in texts_in(value):
            if text.lstrip("@") in clashes:
                raise RoostError(clashes[text.lstrip("@")])


def replaced_constants(campaign: Campaign, entry: Entry, points: Collection[Params]) -> list[str]:
    constants = _in_use(entry.constants, campaign)
    return [f"{name} ({constants[name][0]} line {constants[name][1]})" for name in _given(constants, points)]


def were_lost(campaign: Campaign, entry: Entry, variables: Mapping[str, Any]) -> bool:
    """Whether the script, as its user wrote it, would read other values than these. Format 1 ran it so."""
    replaced = entry.constants.keys() - _in_use(entry.constants, campaign).keys()
    values = ((_value(variables, name), text) for name, text in entry.found.items() if name not in replaced)
    return any(value is not _ABSENT and not _is_written_as(value, text) for value, text in values)


def _in_use(places: Mapping[str, tuple[str, int]], campaign: Campaign) -> dict[str, tuple[str, int]]:
    """A file in the task's folder comes before the app's own of that name."""
    given = {*campaign.templates, *campaign.inputs}
    return {name: place for name, place in places.items() if posixpath.basename(place[0]) not in given}


def _given(names: Iterable[str], points: Collection[Params]) -> list[str]:
    names = list(names)
    variables = set(chain.from_iterable(points)) if names else set()
    likely = (name for name in names if name.partition(".")[0] in variables)
    return [name for name in likely if any(_value(params, name) is not _ABSENT for params in points)]


def _value(params: Any, name: str) -> Any:
    for field in name.split("."):
        params = params.get(field, _ABSENT) if isinstance(params, Mapping) else _ABSENT
    return params


def _is_written_as(value: Any, text: str) -> bool:
    if isinstance(value, bool):
        return text == str(value).lower()
    if isinstance(value, str):
        return text == "'{}'".format(value.replace("'", "''"))
    try:
        return bool(value == float(text))
    except ValueError:
        return False
