"""A campaign with a table, for tests that need no scheduler."""

import json
import shutil
from dataclasses import replace

import openpyxl

from plugins.module_utils.model.records import State
from plugins.module_utils.model.tasks import RunRequest
from plugins.module_utils.store.layout import Workspace
from plugins.module_utils.store.ledger import append, as_json, segments
from plugins.module_utils.store.manifest import FileManifest
from plugins.module_utils.store.orders import ProjectSnapshot, write_request
from plugins.module_utils.tasks.column_types import hold_columns, note_columns
from plugins.module_utils.tasks.inputs import expand
from plugins.plugin_utils.local_project import load_project
from tests.planning import QUEUED

CODE = {"f": "function f(varargin)\nend\n", "script": "y = dose;\n", "merge": "function merge\nend\n"}


class Study:
    """The campaign `c`, taken through the calls that a run makes."""

    def __init__(self, folder):
        self.folder, self.workspace = folder, Workspace(folder / "workspace")
        self.others = {}
        for name, code in CODE.items():
            (folder / name).mkdir()
            (folder / name / f"{name}.m").write_text(code)

    def tasks(self, content, options=(), **settings):
        table = {"path": "t.csv", **dict(options)}
        if content is not None:
            (self.folder / table["path"]).write_text(content, "utf-8")
        apps = {name: {"source": name, "entry": name} for name in CODE}
        self.local = load_project(
            {
                "folder": str(self.folder),
                "runtimes": {"octave": {"engine": "octave"}},
                "default_runtime": "octave",
                "apps": {**apps, "text": {**apps["f"], "argument_style": "text"}},
                "campaigns": {"c": {"app": "f", "table": table, **settings}, **self.others},
            }
        )
        self.local.gather(self.local.project.campaigns.values(), validate=True)
        sent = json.loads(self.local.message(None))
        self.workspace.store.mkdir(parents=True, exist_ok=True)
        for sha256, file in self.local.manifest.to_ship.items():
            if file.is_relative_to(self.folder):
                shutil.copy(file, self.workspace.store / sha256)
        self.snapshot = ProjectSnapshot(sent["variables"], FileManifest(sent["listing"], store=self.workspace.store))
        self.campaign = self.snapshot.project.campaigns["c"]
        hold_columns(self.snapshot, "c", self.workspace)
        return list(expand(self.campaign, self.snapshot.manifest).tasks())

    def arguments(self, *given, **settings):
        return [argument for task in self.tasks(*given, **settings) for argument in task.arguments]

    def labels(self, *given, **settings):
        return [task.label for task in self.tasks(*given, **settings)]

    def finish(self, state=State.VERIFIED):
        note_columns(self.snapshot, self.campaign, self.workspace)
        self._record(state)

    def finish_in_format_1(self, *rows):
        snapshot = ProjectSnapshot({}, FileManifest({"tables": {"c": rows}}))
        write_request(self.workspace, "c", RunRequest(snapshot=snapshot.store(self.workspace)))
        self._record(State.VERIFIED)

    def _record(self, state):
        folder = self.workspace.ledger("c")
        append(folder, segments(folder), [as_json(replace(QUEUED, state=state))], {})


def column(*cells, title="x"):
    return f"id,{title}\n" + "".join(f'{name},"{cell}"\n' for name, cell in zip("abcdefgh", cells, strict=False))


def save(study, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(study.folder / "t.xlsx")
    return {"path": "t.xlsx"}
