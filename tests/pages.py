"""The manual's pages, and the examples in them."""

import re
from dataclasses import dataclass

from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("roles/*/README.md")])


@dataclass
class Block:
    file: str  # named by a line of its own above the block, or else empty
    language: str
    text: str

    def save_in(self, folder):
        (folder / self.file).parent.mkdir(parents=True, exist_ok=True)
        (folder / self.file).write_text(self.text)


def blocks(page):
    found = re.findall(r"(?:^`(\S+)`:\n\n)?^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [Block(*parts) for parts in found]


def yaml_examples(page):
    return [block.text for block in blocks(page) if block.language == "yaml"]
