"""What a run and `status` both do with the campaigns' outcome."""

from __future__ import annotations

import json
import tarfile
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils.campaign.standing import STATES
from ..module_utils.errors import RoostError
from . import stats
from .console import closing_lines
from .fetching import Piece, fetch_results
from .local_project import LocalProject
from .report import FILES, write_report
from .roost_action import Result, RoostAction

_RETURNED = ("ok", "tasks", *STATES, "running", "submitted", "jobs", "results_dir")


class ReportingAction(RoostAction):
    def report(self, stage: str, local: LocalProject, outcome: Mapping[str, Any], task_vars: dict[str, Any]) -> Result:
        """Write and print the reports. Return the campaigns' figures, and the summary that the play publishes."""
        summaries = outcome["campaigns"]
        pages: dict[str, Path] = {}
        if not self._task.check_mode:
            for name, summary in summaries.items():
                pages[name] = write_report(local.report_dir / name, summary, outcome["rows"][name])
        keeps = pages and boolean(self._task.args.get("keep_reports") or False)
        kept = self._keep(local, pages, task_vars) if keeps else {}

        lines, figures, digests = [], {}, {}
        for name, summary in summaries.items():
            lines += ["", *closing_lines(summary, pages.get(name), of_a_run=stage == "run")]
            lines += [f"  kept     {kept[name]}, on the submit host"] if kept else []
            figures[name] = {key: summary[key] for key in _RETURNED}
            digests[name] = {**figures[name], **stats.troubles(summary), "kept_report": kept.get(name)}
        self.say("\n".join(lines))
        whole = {
            "project": local.variables["name"],
            "ok": all(summary["ok"] for summary in summaries.values()),
            "finished": not any(summary["pending"] for summary in summaries.values()),
            "campaigns": digests,
        }
        return {"campaigns": figures, **self.publish(stage, whole)}

    def fetch_results(self, local: LocalProject, outcome: Result, task_vars: dict[str, Any]) -> bool:
        changed = False
        for name, files in outcome["files"].items():

            def read(pieces: list[Piece], folder: str = outcome["campaigns"][name]["results_dir"]) -> list[str]:
                args = {"folder": folder, "pieces": json.dumps(pieces)}
                result = self.call_module(args, task_vars, "roost.matlab.results_info")
                if result.get("failed"):
                    raise RoostError(f"Could not fetch from {folder}: {result['msg']}")
                return str(result["data"]).split(",")

            folder = local.report_dir / name / "results"
            if fetch_results(files, folder, read):
                self.say(f"Fetch the results of {name} into {folder}")
                changed = True
        return changed

    def _keep(self, local: LocalProject, campaigns: Collection[str], task_vars: dict[str, Any]) -> dict[str, str]:
        """Copy the reports to the submit host, all in one call. Return each one's folder there."""
        with tempfile.NamedTemporaryFile(suffix=".tar.gz") as bundle:
            with tarfile.open(bundle.name, "w:gz", compresslevel=1) as archive:
                for path in (f"{name}/{file}" for name in campaigns for file in FILES):
                    archive.add(local.report_dir / path, path)
            args = {"project": {"name": local.variables["name"]}, "archive": self.give(bundle.name)}
        args |= {"home": self._task.args["home"]} if "home" in self._task.args else {}
        result = self.call_module(args, task_vars, "roost.matlab.campaign_report")
        if result.get("failed"):
            raise RoostError(f"roost_keep_reports: could not keep the reports on the submit host. {result['msg']}")
        return {name: f"{result['folder']}/{name}" for name in campaigns}
