"""What mcc prints and reports, as the user should see it."""

import re
from pathlib import Path

from ..disk import text_if_any
from ..errors import listing
from ..model.messages import without_licence_number

# Where its output is no terminal, MATLAB wraps a warning, and puts it in brackets with a backspace after each.
_WARNING = re.compile(r"^(?:\[\x08?Warning: ((?s:.*?))\](?:\x08| ?$)|Warning: (.+))", re.MULTILINE)
_BRACKET = re.compile(r"[][{}]\x08")  # an error stands in braces
_STARTUP = re.compile(r"^Roost (left out|packages): (/.*)", re.MULTILINE)  # as roost_compile.m prints it
_STARTUP_NOTES = {
    "left out": "Left out the build host's {}, and its folder. If the app needs them, name them in its `path` and "
    "`init`.",
    "packages": "mcc packaged {}, which is not among the sources. It runs whenever the app starts.",
}
_MOST_LINES = 30


def cleaned(text: str, sources: Path) -> str:
    """With the app's files by their own names, and without the licence number."""
    return without_licence_number(text.replace(f"{sources}/", ""))


def last_lines(printed: str) -> str:
    """Once each: mcc prints its complaint, and MATLAB repeats it as the error."""
    lines = [line for line in _BRACKET.sub("", printed).splitlines() if line.strip() and not line.startswith("Roost ")]
    return "\n".join(list(dict.fromkeys(lines))[-_MOST_LINES:])


def findings(output: Path, printed: str) -> list[str]:
    """A build succeeds without these, and fails only when a task reaches one."""
    excluded = [row[0] for row in _rows(output / "mccExcludedFiles.log", heading=2)]
    unresolved = [f"{row[1]} in {row[0]}" for row in _rows(output / "unresolvedSymbols.txt", heading=1)]
    warnings = list(dict.fromkeys(" ".join("".join(found).split()) for found in _WARNING.findall(printed)))
    lists = {"mcc left out these files": excluded, "mcc could not resolve": unresolved}
    return [
        *(f"{what}: {listing(dict.fromkeys(names))}." for what, names in lists.items() if names),
        *(_STARTUP_NOTES[fate].format(file) for fate, file in _STARTUP.findall(printed)),
        *(f"mcc warns: {warning}" for warning in warnings[:_MOST_LINES]),
    ]


def _rows(report: Path, heading: int) -> list[list[str]]:
    lines = text_if_any(report).splitlines()
    return [[cell.strip() for cell in line.split("\t")] for line in lines[heading:] if "\t" in line]
