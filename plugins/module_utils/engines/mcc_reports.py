"""What mcc prints and reports, as the user should see it."""

from __future__ import annotations

import re
from pathlib import Path

from ..errors import listing

_LICENCE_NUMBER = re.compile(r"(licen[cs]e[ _]*(?:number|no\.?|#)?\W{0,4})\d{4,}", re.IGNORECASE)
_LICENCE_FILE = re.compile(r"[^\s:;]*\.lic\b")  # its name holds the number
_REFUSAL = re.compile(r"License Manager Error -\d+|Licensing error: -[\d,]+")
_MOST_LINES = 30


def cleaned(text: str, sources: Path) -> str:
    """With the app's files by their own names, and without the licence number."""
    text = text.replace(f"{sources}/", "")
    return _LICENCE_FILE.sub("(licence file)", _LICENCE_NUMBER.sub(r"\1(hidden)", text))


def refusal(printed: str) -> str | None:
    """The code that tells a busy licence from a server that does not answer."""
    found = _REFUSAL.search(printed)
    return found[0] if found else None


def last_lines(printed: str) -> str:
    """Once each: mcc prints its complaint, and MATLAB repeats it as the error."""
    return "\n".join(list(dict.fromkeys(filter(str.strip, printed.splitlines())))[-_MOST_LINES:])


def findings(output: Path, printed: str) -> list[str]:
    """A build succeeds without these, and fails only when a task reaches one."""
    excluded = [row[0] for row in _rows(output / "mccExcludedFiles.log", heading=2)]
    unresolved = [f"{row[1]} in {row[0]}" for row in _rows(output / "unresolvedSymbols.txt", heading=1)]
    warnings = list(dict.fromkeys(re.findall(r"^Warning: (.+)", printed, re.MULTILINE)))
    lists = {"mcc left out these files": excluded, "mcc could not resolve": unresolved}
    return [
        *(f"{what}: {listing(dict.fromkeys(names))}." for what, names in lists.items() if names),
        *(f"mcc warns: {warning.strip()}" for warning in warnings[:_MOST_LINES]),
    ]


def _rows(report: Path, heading: int) -> list[list[str]]:
    lines = report.read_text("utf-8", errors="replace").splitlines() if report.exists() else []
    return [[cell.strip() for cell in line.split("\t")] for line in lines[heading:] if "\t" in line]
