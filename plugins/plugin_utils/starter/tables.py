"""The tables that lie in a new project, and the column that could label their rows."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils.errors import RoostError
from ...module_utils.spec.labels import explicit_label
from ...module_utils.spec.points import MOST_TASKS
from ...module_utils.spec.tables.reader import Table, read_table
from ...module_utils.spec.values import spelling

_SUFFIXES = (".csv", ".tsv", ".xlsx")
_LARGEST_GUESS = 5 << 20  # bytes; a larger file is more likely data


@dataclass(frozen=True)
class Sheet:
    path: str
    rows: list[dict[str, Any]]
    may_lack_a_header: bool

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0])

    def has(self, name: str) -> bool:
        return spelling(name, self.rows[0]) is not None

    @property
    def label(self) -> str | None:
        """From the first column, or the first few, that tell the rows apart. It would make a doubtful header count."""
        if self.may_lack_a_header:
            return None
        for count in range(1, len(self.columns) + 1):
            pattern = "-".join(f"{{{column}}}" for column in self.columns[:count])
            with suppress(RoostError):
                if len({explicit_label(pattern, row, "label") for row in self.rows}) == len(self.rows):
                    return pattern
        return None


def read_sheet(folder: Path, name: str) -> Sheet:
    rows, remarks = read_table(Table(name), folder / name, "init_table", MOST_TASKS)
    return Sheet(name, rows, bool(remarks.header_doubt))


def find_sheets(folder: Path) -> tuple[list[Sheet], list[str]]:
    """The tables at the top of the folder, and why any was passed over."""
    sheets, passed_over = [], []
    for path in sorted(folder.glob("[!.~]*")):
        if path.suffix.lower() in _SUFFIXES and path.is_file() and path.stat().st_size <= _LARGEST_GUESS:
            try:
                sheets.append(read_sheet(folder, path.name))
            except RoostError as error:
                passed_over.append("Passed over " + str(error).removeprefix("init_table: "))
    return sheets, passed_over
