"""What the action plugins share: plain errors, and giving a module what it asks for."""

from __future__ import annotations

import gc
import json
import posixpath
import tarfile
import tempfile
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ansible import context
from ansible.plugins.action import ActionBase

from ..module_utils.errors import RoostError
from ..module_utils.spec import fields
from ..module_utils.store.ownership import Claim, Findings, as_json, fingerprint_of, owner_from
from .answers import as_typed, without_blanks
from .console import printable
from .local_project import LocalProject, load_project, project_folder, project_name
from .origin import look_for, origin_of

Result = dict[str, Any]


class RoostAction(ActionBase):
    _roost_python: str | None = None
    _said_busy = False
    _claim: Claim | None = None
    _findings: Findings | None = None

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        # Only in this task's own fork. Ansible otherwise spends half of a module's packing in the collector.
        gc.freeze()
        gc.set_threshold(1_000_000)
        args, extra_vars = self._task.args, context.CLIARGS.get("extra_vars") or ()
        try:
            for option in args.keys() & {"only", "labels"}:
                args[option] = as_typed(f"roost_{option}", args[option], extra_vars)
            return self.act(task_vars or {})
        except (RoostError, OSError) as error:
            return {"failed": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    @abstractmethod
    def act(self, task_vars: dict[str, Any]) -> Result:
        """The plugin's own work."""

    def say(self, text: str) -> None:
        if not self._task.no_log:
            self._display.display(text)

    def publish(self, stage: str, summary: Result) -> Result:
        """The part of a result that does what `set_stats` does.

        An AWX workflow hands stats on as extra vars, so each stage has a key of its own, which no setting has.
        """
        data = {} if self._task.no_log else {f"roost_{stage}_summary": summary}
        return {"ansible_stats": {"data": data, "per_host": False, "aggregate": False}}

    def refuse_blanks(self, task_vars: dict[str, Any]) -> None:
        self._task.args = without_blanks(self._task.args, task_vars, context.CLIARGS.get("extra_vars") or ())

    def load(self) -> LocalProject:
        return load_project(self._task.args.get("project", {}))

    def load_campaigns(self) -> LocalProject:
        """With the files of the campaigns that the option `only` picks."""
        local = self.load()
        local.gather(local.project.with_parents(fields.names(self._task.args.get("only"), "roost_only")))
        return local

    def call_module(self, args: dict[str, Any], task_vars: dict[str, Any], name: str | None = None) -> Result:
        """Call the module of this plugin's name, under Roost's Python from the moment that it asks for that."""
        changed = False
        while True:
            result: Result = self._execute_module(name, args, task_vars=self._variables(task_vars))
            for sentence, is_change in result.pop("announced", ()):
                self.say(printable(sentence))
                changed |= is_change
            if "roost_python" in result:
                if self._roost_python:
                    raise RoostError(f"{self._roost_python} was replaced during this run. Run again.")
                self._roost_python = result["roost_python"]
            elif "busy" not in result:
                result.pop("invocation", None)
                return {**result, "changed": True} if changed else result
            elif not self._said_busy:
                self._said_busy = True
                self.say("Waiting for another run of this project, or its follower, to finish a step.")

    def call_by_name(self, task_vars: dict[str, Any], **options: Any) -> Result:
        """Call the module with no more of the project than says where it lies."""
        return self._call_about({}, task_vars, options)

    def call_as_owner(
        self, local: LocalProject | None, task_vars: dict[str, Any], options: Callable[[], dict[str, Any]] = dict
    ) -> Result:
        """Have the module check that the workspace is this project's, and tell it what it asks of the controller."""
        claim, group = self.claim(local, task_vars), self._task.args.get("project", {}).get("results_group")
        about = {"results_group": "" if group is None else fields.scalar_text(group, "roost_results_group").strip()}
        while True:
            about["claim"] = as_json({"claim": claim, "findings": self._findings})
            result = self._call_about(about, task_vars, options())
            if "look_for" not in result:
                return result
            if local:
                with suppress(RoostError):  # so that every file is compared, whichever this stage needs
                    local.gather(local.project.campaigns.values())
            asked, manifest = json.loads(result["look_for"]), local.manifest if local else None
            self._findings = look_for(owner_from(asked["owner"]), claim.origin, manifest, asked["last_run"])

    def claim(self, local: LocalProject | None, task_vars: dict[str, Any]) -> Claim:
        """Without `local`, the settings as they stand are all that is known of the project's contents."""
        if self._claim is None:
            raw = self._task.args.get("project", {})
            listing = local.manifest.listing if local else {}
            fingerprint = fingerprint_of(raw, listing)
            origin = origin_of(project_folder(raw.get("folder")), raw, task_vars, has_files=bool(fingerprint.files))
            same_as = str(raw.get("same_project_as") or "")
            self._claim = Claim(origin, fingerprint, same_as.rstrip("/"))
        return self._claim

    def call_with_project(self, local: LocalProject, task_vars: dict[str, Any], **options: Any) -> Result:
        """If the module lacks some of the project's files, send those and call it again."""
        made = task_vars.get("__python_env_outcome", {})  # registered by the role python_env, if it has run
        if made.get("python") and made["whose"] == self.whose_home():
            self._roost_python = made["python"]  # spares the call in which the module would ask for it
        reported, archive = self.reported(local, task_vars), None

        def with_shipment() -> dict[str, Any]:
            return {**options, "shipment": local.message(archive, reported)}

        result = self.call_as_owner(local, task_vars, with_shipment)
        if missing := result.get("missing"):
            archive = self._send(local, missing)
            result = self.call_as_owner(local, task_vars, with_shipment)
        if result.get("missing"):
            raise RoostError("A file of the project changed while it was being shipped. Run again.")
        return result

    def reported(self, local: LocalProject, task_vars: dict[str, Any]) -> dict[str, str | None]:
        """The edition of each campaign's report, from a plugin that writes them."""
        return {}

    def give(self, local: str) -> str:
        """Copy a file of the controller to where the next module can read it. It goes when the task ends."""
        shell = self._connection._shell
        folder = shell.tmpdir or self._make_tmp_path()
        remote: str = shell.join_path(folder, posixpath.basename(local))
        self._transfer_file(local, remote)
        self._fixup_perms2((folder, remote))
        return remote

    def whose_home(self) -> list[Any]:
        """What decides which of a host's folders the option `home` names."""
        task = self._task
        return [task.args.get("home"), task.delegate_to, task.remote_user, task.become and task.become_user]

    def _call_about(self, about: dict[str, str], task_vars: dict[str, Any], options: dict[str, Any]) -> Result:
        raw = self._task.args.get("project", {})
        project = {"name": project_name(raw), "scheduler": raw.get("scheduler"), **about}
        return self.call_module({**self._task.args, **options, "project": project}, task_vars)

    def _variables(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        python = {"ansible_python_interpreter": self._roost_python} if self._roost_python else {}
        delegated = {host: {**own, **python} for host, own in task_vars.get("ansible_delegated_vars", {}).items()}
        unlogged = {"ansible_no_target_syslog": True}  # parameters may be private
        return {**task_vars, **python, **unlogged, "ansible_delegated_vars": delegated}

    def _send(self, local: LocalProject, missing: list[str]) -> str:
        with tempfile.NamedTemporaryFile(suffix=".tar") as bundle:
            with tarfile.open(bundle.name, "w", dereference=True) as archive:
                for sha256 in missing:
                    archive.add(local.manifest.to_ship[sha256], sha256)
            return self.give(bundle.name)
