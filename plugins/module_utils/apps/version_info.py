"""MathWorks' version record, which stands in installed trees and in compiled apps alike."""

from __future__ import annotations

import re
from dataclasses import dataclass
from xml.etree import ElementTree

from ..spec import releases


@dataclass(frozen=True)
class VersionInfo:
    release: str
    update: int
    version: str | None


def parse_version_info(xml: bytes) -> VersionInfo | None:
    """None if it is damaged, or something else."""
    try:
        record = ElementTree.fromstring(xml)
    except ElementTree.ParseError:
        return None
    release = re.search(releases.PATTERN, record.findtext("release", ""))
    update = re.search(r"Update (\d+)", record.findtext("description", ""))
    if not release:
        return None
    return VersionInfo(release[0], int(update[1]) if update else 0, record.findtext("version", "").strip() or None)
