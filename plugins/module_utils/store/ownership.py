"""Deciding whether a project is the one that owns a workspace, or a folder of reports. Nothing here reads a disk."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any

from ..disk import digest

_MOST_ORIGINS = 20


@dataclass(frozen=True)
class Origin:
    """The folder on a controller from which a project is run."""

    id: str  # stays when the folder is moved or edited, and differs for a copy
    folder: str
    controller: str
    is_exact: bool = True  # otherwise another project may come to have this id
    is_incidental: bool = False  # it is the current folder, and gives the project neither its name nor a file
    inventory: list[str] = field(default_factory=list)  # of a project that has no folder but the current one
    git_roots: list[str] = field(default_factory=list)  # the first commits; a shallow clone has none
    git_remote: str = ""  # a digest
    git_checkout: str = ""  # a digest of how this clone began, which a copy of it shares
    git_path: str | None = None  # within the repository, if git tracks the folder

    @property
    def place(self) -> str:
        inventory = f", with the inventory {', '.join(self.inventory)}" if self.inventory else ""
        return f"{self.folder} on {self.controller}{inventory}"


@dataclass(frozen=True)
class Fingerprint:
    """Digests of what a project is made of."""

    campaigns: dict[str, str] = field(default_factory=dict)  # the settings of each, with its app's
    apps: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # the apps' code


@dataclass(frozen=True)
class Claim:
    """What a project says about itself."""

    origin: Origin
    fingerprint: Fingerprint
    same_as: str = ""  # roost_same_project_as


@dataclass(frozen=True)
class Owner:
    origins: list[Origin]  # the latest last; none if an earlier release made the workspace
    fingerprint: Fingerprint

    def joined_by(self, claim: Claim) -> Owner:
        new = claim.origin
        others = [old for old in self.origins if old.id != new.id and old.place != new.place]
        fingerprint = claim.fingerprint if claim.fingerprint.campaigns else self.fingerprint
        return Owner([*others, new][-_MOST_ORIGINS:], fingerprint)


@dataclass(frozen=True)
class Findings:
    """What only the claiming project's controller can find out."""

    rival: str | None = None  # a folder of the owner that is still there, beside the claiming one
    could_have_run: bool = True  # its folder is older than the owner's last run, and its differences are newer


class Verdict(Enum):
    OWNER = "owner"
    COPY = "copy"  # of an owner that is still there, and no different: it may run, but never becomes the owner
    UNKNOWN = "unknown"


def is_known(claim: Claim, owner: Owner) -> bool:
    """The usual case, which needs no findings: the project has been run from this very folder."""
    if all(claim.origin.id != origin.id for origin in owner.origins):
        return False
    ours, theirs = claim.fingerprint, owner.fingerprint
    return claim.origin.is_exact or not _share_a_campaign(ours, theirs) or _likeness(ours, theirs) > 0


def decide(claim: Claim, owner: Owner, findings: Findings, *, is_identical: bool) -> Verdict:
    """`is_identical` says that the claiming project wants just what the owner does."""
    if is_known(claim, owner):
        return Verdict.OWNER
    if findings.rival:
        return Verdict.COPY if is_identical else Verdict.UNKNOWN
    if is_identical:
        return Verdict.OWNER
    ours, theirs = claim.fingerprint, owner.fingerprint
    shares_a_campaign, likeness = _share_a_campaign(ours, theirs), _likeness(ours, theirs)
    if any(are_clones(claim.origin, origin) for origin in owner.origins):
        is_same = shares_a_campaign or likeness > 0
    elif any(_have_other_histories(claim.origin, origin) for origin in owner.origins):
        is_same = False
    else:
        is_same = shares_a_campaign and likeness >= 1 and findings.could_have_run
    return Verdict.OWNER if is_same else Verdict.UNKNOWN


def is_confirmed(claim: Claim, owner: Owner) -> bool:
    return any(claim.same_as == origin.folder for origin in owner.origins)


def share_a_repository(one: Origin, other: Origin) -> bool:
    return bool(set(one.git_roots) & set(other.git_roots)) or one.git_remote == other.git_remote != ""


def fingerprint_of(variables: Mapping[str, Any], listing: Mapping[str, Any]) -> Fingerprint:
    """The settings need not be valid. Only the apps that campaigns use count."""
    campaigns, apps, files = {}, set(), set()
    for name, campaign in _mapping(variables.get("campaigns")).items():
        app = app_of(campaign, variables)
        campaigns[str(name)] = _settings_digest([campaign, app])
        apps.add(_settings_digest(app))
        for path in code_of(app, listing):
            files |= {sha256[:16] for sha256 in listing["code"][path].values()}
    return Fingerprint(campaigns, sorted(apps), sorted(files))


def app_of(campaign: Any, variables: Mapping[str, Any]) -> Any:
    """An app's settings. All of them stand for it where the campaign does not name one."""
    apps = _mapping(variables.get("apps"))
    return apps.get(str(_mapping(campaign).get("app")), apps)


def code_of(app: Any, listing: Mapping[str, Any]) -> list[str]:
    """The project's own files and folders of code that an app's settings mention."""
    text = json.dumps(app, ensure_ascii=False, default=str)
    relative = (path for path in listing.get("code", ()) if not path.startswith("/"))
    return [path for path in relative if json.dumps(path.split("\n")[0], ensure_ascii=False)[1:-1] in text]


def as_json(value: object) -> str:
    return json.dumps(value, default=vars)


def claim_from(stored: Mapping[str, Any]) -> Claim:
    return Claim(_made(Origin, stored["origin"]), _made(Fingerprint, stored["fingerprint"]), stored["same_as"])


def owner_from(stored: Mapping[str, Any]) -> Owner:
    return Owner([_made(Origin, origin) for origin in stored["origins"]], _made(Fingerprint, stored["fingerprint"]))


def _made(kind: Any, stored: Mapping[str, Any]) -> Any:
    """A field that a later release has added is passed over."""
    return kind(**{each.name: stored[each.name] for each in fields(kind) if each.name in stored})


def are_clones(one: Origin, other: Origin) -> bool:
    return share_a_repository(one, other) and one.git_path == other.git_path


def _have_other_histories(one: Origin, other: Origin) -> bool:
    return bool(one.git_roots and other.git_roots) and not share_a_repository(one, other)


def _share_a_campaign(ours: Fingerprint, theirs: Fingerprint) -> bool:
    return not ours.campaigns.keys().isdisjoint(theirs.campaigns)


def _likeness(ours: Fingerprint, theirs: Fingerprint) -> float:
    """The share of the owner's campaigns that is unchanged, plus that of its apps and files: from 0 to 2.

    Taken apart, so that a large toolbox which two projects both carry does not outweigh all else.
    """
    campaigns = len(ours.campaigns.items() & theirs.campaigns.items()) / max(len(theirs.campaigns), 1)
    code = {*theirs.apps, *theirs.files}
    return campaigns + len(code & {*ours.apps, *ours.files}) / max(len(code), 1)


def _mapping(value: Any) -> Mapping[Any, Any]:
    return value if isinstance(value, Mapping) else {}


def _settings_digest(settings: Any) -> str:
    """By way of JSON, in which keys are text, and so can be sorted."""
    return digest(json.loads(json.dumps(settings, default=str, skipkeys=True)))
