"""The double's objects, with the defaults and the checks of AWX's models and of awx/api/serializers.py."""

import itertools
import json
import shutil

from tests.awx import rules
from tests.awx.rules import require
from tests.support import clean_environment, run

API = "/api/v2/"
NODES = "workflow_job_template_nodes"
APPROVALS = "workflow_approval_templates"
EDGES = ("success_nodes", "failure_nodes", "always_nodes")
UNIFIED = ("projects", "inventory_sources", "job_templates", "workflow_job_templates", APPROVALS)

_NAMED = {"name": "", "description": ""}
_OWNED = {**_NAMED, "organization": None}
_TEMPLATE = {**_OWNED, "inventory": None, "extra_vars": "", "survey_enabled": False, "allow_simultaneous": False}
# Fields that are not listed are dropped without a word, as AWX drops those that it does not know.
_FIELDS = {
    "organizations": _NAMED,
    "credentials": {**_OWNED, "kind": "", "inputs": None},
    "execution_environments": {**_OWNED, "image": "", "pull": "", "credential": None},
    "projects": {
        **_OWNED,
        **dict.fromkeys(("scm_type", "scm_url", "scm_branch"), ""),
        "scm_update_on_launch": False,
        "credential": None,
        "default_environment": None,
    },
    "inventories": {**_OWNED, "kind": "", "host_filter": None},
    "inventory_sources": {
        **_NAMED,
        **dict.fromkeys(("source", "source_path"), ""),
        **dict.fromkeys(("inventory", "source_project", "execution_environment")),
        **dict.fromkeys(("overwrite", "overwrite_vars", "update_on_launch"), False),
    },
    "job_templates": {
        **_TEMPLATE,
        "project": None,
        "playbook": "",
        "job_type": "run",
        "job_tags": "",
        "ask_job_type_on_launch": False,
    },
    "workflow_job_templates": _TEMPLATE,
    NODES: {"identifier": "", "workflow_job_template": None, "unified_job_template": None},
    APPROVALS: {**_NAMED, "timeout": 0},
    "project_updates": {"status": ""},
}
_UNIQUE = {
    **dict.fromkeys(("projects", "inventories", "job_templates", "workflow_job_templates"), ("name", "organization")),
    "execution_environments": ("name",),
    "inventory_sources": ("name", "inventory"),
    NODES: ("identifier", "workflow_job_template"),
}


class Store:
    def __init__(self, folder):
        self.folder = folder
        self.objects, self.surveys, self.links, self.playbooks = {}, {}, {}, {}
        self._ids = itertools.count(1)

    def all(self, kind):
        kinds = UNIFIED if kind == "unified_job_templates" else (kind,)
        require(kinds[0] in _FIELDS, "detail", "not found", 404)
        return [item for item in self.objects.values() if item["url"].split("/")[3] in kinds]

    def named(self, kind, name):
        (item,) = (item for item in self.all(kind) if item["name"] == name)
        return item

    def linked(self, item, relation):
        return [self.objects[number] for number in self.links.get((item["id"], relation), [])]

    def checkout(self, project):
        return self.folder / f"project-{project}"

    def create(self, kind, given):
        number = next(self._ids)
        url = f"{API}{kind}/{number}/"
        singular = "inventory" if kind == "inventories" else kind[:-1]
        blank = {"id": number, "url": url, "type": singular, "summary_fields": {}, **_FIELDS[kind]}
        return self.update(kind, {**blank, "related": {"survey_spec": f"{url}survey_spec/"}}, given)

    def update(self, kind, old, given):
        new = dict(old)
        for field in _FIELDS[kind].keys() & given.keys():
            value = given[field]
            if isinstance(_FIELDS[kind][field], str):  # text is trimmed, and null is stored as blank
                value = "" if value is None else str(value).strip()
            new[field] = value
        require(new.get("name") != "", "name", "may not be blank")
        require(len(new.get("name", "")) <= 512, "name", "is too long")
        getattr(self, f"_check_{kind}", lambda item: None)(new)
        if key := _UNIQUE.get(kind):
            twins = [item for item in self.all(kind) if all(item[field] == new[field] for field in key)]
            require(all(item["id"] == new["id"] for item in twins), "__all__", [f"{key} must be unique"])
        self.objects[new["id"]] = new
        if kind == "projects" and any(old[field] != new[field] for field in ("scm_type", "scm_url", "scm_branch")):
            self._sync(new)
        return new

    def link(self, item, relation, number, *, remove=False):
        """JobTemplateCredentialsList and WorkflowJobTemplateNodeChildrenBaseList, in awx/api/views/__init__.py"""
        other, numbers = self.objects[number], self.links.setdefault((item["id"], relation), [])
        if remove:
            numbers.remove(number)
            return
        if relation == "credentials":
            require(other["kind"] in ("ssh", "vault", "cloud", "net", "kubernetes"), "error", "cannot be assigned")
            require(other["kind"] not in [each["kind"] for each in self.linked(item, relation)], "error", "is a second")
        else:
            require(item["id"] not in self._reach(other), "Error", "a cycle")
            require(all(other not in self.linked(item, edge) for edge in EDGES), "Error", "a second kind of edge")
        numbers.append(number)

    def _reach(self, node):
        return {node["id"]}.union(*(self._reach(child) for edge in EDGES for child in self.linked(node, edge)))

    def _sync(self, project):
        checkout = self.checkout(project["id"])
        shutil.rmtree(checkout, ignore_errors=True)
        branch = ["--branch", project["scm_branch"]] if project["scm_branch"] else []
        only_local = clean_environment(GIT_ALLOW_PROTOCOL="file")
        clone = run("git", "clone", *branch, "--", project["scm_url"], checkout, env=only_local)
        update = self.create("project_updates", {"status": "failed" if clone.status else "successful"})
        project |= {"scm_revision": "", "summary_fields": {"current_update": {"id": update["id"]}}}

    def finish_sync(self, update):
        """A project has no playbooks for a client that has not waited for its update."""
        for project in self.all("projects"):
            if project["summary_fields"] == {"current_update": {"id": update["id"]}}:
                project["summary_fields"] = {}
                self.playbooks[project["id"]] = set(rules.playbooks(self.checkout(project["id"])))

    def _check_credential(self, item, kind):
        number = item["credential"]
        require(number is None or self.objects[number]["kind"] == kind, "credential", f"must be of the kind {kind}")

    def _check_execution_environments(self, item):
        require(item["image"], "image", "is required")
        self._check_credential(item, "registry")

    def _check_projects(self, item):
        rules.check_scm_url(item["scm_url"])
        self._check_credential(item, "scm")

    def _check_inventories(self, item):
        require(item["organization"], "organization", "is required")

    def _check_inventory_sources(self, item):
        require(item["inventory"], "inventory", "is required")
        require((item["source"] == "scm") == bool(item["source_project"]), "source_project", "goes with scm alone")
        require(item["source"] == "scm" or not item["source_path"], "source_path", "goes with scm alone")

    def _check_job_templates(self, item):
        require(item["project"], "project", "is required")
        require(item["inventory"], "inventory", "is required")
        require(item["playbook"] in self.playbooks.get(item["project"], ()), "playbook", "not found for the project")
        require(item["job_type"] in ("run", "check"), "job_type", "is no choice")
        require(isinstance(json.loads(item["extra_vars"] or "{}"), dict), "extra_vars", "is no mapping")
        item["organization"] = self.objects[item["project"]]["organization"]

    def _check_workflow_job_template_nodes(self, item):
        require(item["workflow_job_template"], "workflow_job_template", "is required")
        if template := item["unified_job_template"]:
            item["related"] = {"unified_job_template": self.objects[template]["url"]}

    def _check_workflow_approval_templates(self, item):
        require(isinstance(item["timeout"], int) or item["timeout"].isdigit(), "timeout", "is no integer")
        item["timeout"] = int(item["timeout"])
