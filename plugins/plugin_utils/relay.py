"""Bringing a host's files to the controller. A module reads them, since the account that logged in may not."""

from __future__ import annotations

import json
import posixpath
import tempfile
from pathlib import Path
from typing import Any

from ..module_utils.errors import RoostError
from .fetching import Piece, Reader, download
from .roost_action import SCRATCH, Result, RoostAction


class RelayAction(RoostAction):
    def reader(self, folder: str, task_vars: dict[str, Any]) -> Reader:
        def read(pieces: list[Piece]) -> list[str]:
            args = {"folder": folder, "pieces": json.dumps(pieces)}
            result = self.call_module(args, task_vars, "roost.matlab.results_info")
            if result.get("failed"):
                raise RoostError(f"Could not fetch from {folder}: {result['msg']}")
            return str(result["data"]).split(",")

        return read

    def take(self, made: Result, task_vars: dict[str, Any], *, with_folder: bool = False) -> str:
        """Move the `file` of this `size` into the run's temporary folder, from where another host is given it."""
        folder, name = posixpath.split(made["file"])
        here = Path(tempfile.mkdtemp(dir=SCRATCH))
        try:
            (whole,) = download({name: made["size"]}, here, self.reader(folder, task_vars))
            return str(here / whole)
        finally:
            left = folder if with_folder else made["file"]
            self.call_module({"path": left, "state": "absent"}, task_vars, "ansible.builtin.file")
