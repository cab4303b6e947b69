"""What the action plugins share: loading the project, and calling a module with its files at hand."""

from __future__ import annotations

import tarfile
import tempfile
from abc import abstractmethod
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import RoostError
from .local_project import LocalProject, load_project

Result = dict[str, Any]


class ProjectAction(ActionBase):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        try:
            return self.act(task_vars or {})
        except (RoostError, OSError) as error:
            return {"failed": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    @abstractmethod
    def act(self, task_vars: dict[str, Any]) -> Result:
        """The plugin's own work."""

    def load(self) -> LocalProject:
        return load_project(self._task.args.get("project", {}))

    def call_module(self, local: LocalProject, task_vars: dict[str, Any], **options: Any) -> Result:
        """Call the module of this plugin's name. If it lacks some of the files, send those and call it again."""
        args = {**self._task.args, **options, "project": local.variables, "shipment": local.listing}
        unlogged = {**task_vars, "ansible_no_target_syslog": True}  # parameters may be private
        result: Result = self._execute_module(module_args=args, task_vars=unlogged)
        if missing := result.get("missing"):
            args["shipment"] = {**local.listing, "archive": self._send(local, missing)}
            result = self._execute_module(module_args=args, task_vars=unlogged)
        if result.get("missing"):
            raise RoostError("A file of the project changed while it was being shipped. Run again.")
        result.pop("invocation", None)
        return result

    def _send(self, local: LocalProject, missing: list[str]) -> str:
        shell = self._connection._shell
        folder = shell.tmpdir or self._make_tmp_path()
        remote: str = shell.join_path(folder, "shipment.tar")
        with tempfile.NamedTemporaryFile() as bundle:
            with tarfile.open(bundle.name, "w", dereference=True) as archive:
                for sha256 in missing:
                    archive.add(local.contents[sha256], sha256)
            self._transfer_file(bundle.name, remote)
        self._fixup_perms2((folder, remote))
        return remote
