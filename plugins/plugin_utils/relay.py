"""Carrying a file from one host to another through the controller, so that neither need reach the other."""

from __future__ import annotations

import base64
import json
import posixpath
import tempfile
from typing import Any

from ansible import constants

from ..module_utils.errors import RoostError
from .roost_action import RoostAction

_MOST_BYTES_A_CALL = 1 << 25


class RelayAction(RoostAction):
    def take(self, path: str, task_vars: dict[str, Any], *, with_folder: bool = False) -> str:
        """Move a file into this run's own temporary folder on the controller."""
        try:
            return self._fetch(path, task_vars)
        finally:
            left = posixpath.dirname(path) if with_folder else path
            self.call_module({"path": left, "state": "absent"}, task_vars, "ansible.builtin.file")

    def _fetch(self, path: str, task_vars: dict[str, Any]) -> str:
        """A module reads it, since the account that logged in may not be able to."""
        folder, name = posixpath.split(path)
        scratch = constants.DEFAULT_LOCAL_TMP  # type: ignore[attr-defined]  # Ansible sets its constants by name
        with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
            while True:
                args = {"folder": folder, "pieces": json.dumps([[name, copy.tell(), _MOST_BYTES_A_CALL]])}
                result = self.call_module(args, task_vars, "roost.matlab.results_info")
                if result.get("failed"):
                    raise RoostError(f"Could not fetch {path}: {result['msg']}")
                if copy.write(base64.b64decode(result["data"])) < _MOST_BYTES_A_CALL:
                    return copy.name
