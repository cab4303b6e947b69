"""Launching what the double has stored, through real ansible-runner, as awx/main/tasks/jobs.py does.

There is no container: the job runs on this machine, from a folder that lasts as long as the job.
"""

import configparser
import itertools
import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import ansible_runner
import yaml

from tests.awx import rules
from tests.awx.store import APPROVALS, NODES
from tests.support import BIN, clean_environment, pool_processes, run, wait_for


class _Untrusted(yaml.SafeDumper):
    """What a user has typed is never a template."""


_Untrusted.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))


def extra_vars_text(answers, of_the_template):
    """awx/main/utils/safe_yaml.py"""
    return "".join(
        yaml.dump({name: value}, Dumper=_Untrusted if name in answers else yaml.SafeDumper)
        for name, value in (of_the_template | answers).items()
    )


@dataclass
class Job:
    status: str
    events: list

    @property
    def output(self):
        return "\n".join(event["stdout"] for event in self.events if event.get("stdout"))

    @property
    def stats(self):
        (stats,) = (event["event_data"] for event in self.events if event["event"] == "playbook_on_stats")
        return stats

    @property
    def artifacts(self):
        return self.stats["artifact_data"]

    def ended(self, status):
        assert self.status == status, self.output
        return self


class Launcher:
    def __init__(self, store, prefix, collections_of_the_image=None):
        self.store, self.prefix, self._installed = store, prefix, collections_of_the_image
        self._imported, self._ids = {}, itertools.count(1)

    def launch(self, name, cancel_when=None, job_type="run", **answers):
        template = self.store.named("job_templates", f"{self.prefix}: {name}")
        assert job_type == template["job_type"] or template["ask_job_type_on_launch"]
        return self._run(template, self._answered(template, answers), cancel_when, job_type)

    def launch_workflow(self, name, *, approved, **answers):
        """Follow a chain of nodes, as awx/main/models/workflow.py does. Return the jobs by their nodes' names."""
        store = self.store
        workflow = store.named("workflow_job_templates", f"{self.prefix}: {name}")
        own = json.loads(workflow["extra_vars"] or "{}") | self._answered(workflow, answers)
        nodes = [node for node in store.all(NODES) if node["workflow_job_template"] == workflow["id"]]
        children = [child for node in nodes for child in store.linked(node, "success_nodes")]
        due, jobs, artifacts = [node for node in nodes if node not in children], {}, {}
        while due:
            (node,) = due
            template = store.objects[node["unified_job_template"]]
            passed = approved
            if template not in store.all(APPROVALS):
                job = jobs[node["identifier"]] = self._run(template, self._answered(template, {}) | artifacts | own)
                artifacts |= job.artifacts
                passed = job.status == "successful"
            due = store.linked(node, "success_nodes" if passed else "failure_nodes") + store.linked(
                node, "always_nodes"
            )
        return jobs

    def _answered(self, template, answers):
        return rules.answered(self.store.surveys[template["id"]] if template["survey_enabled"] else {}, answers)

    def _inventory(self, number):
        """AWX keeps only what ansible-inventory prints, and gives that to jobs as a script."""
        if number not in self._imported:
            (source,) = (each for each in self.store.all("inventory_sources") if each["inventory"] == number)
            checkout, output = self.store.checkout(source["source_project"]), self.store.folder / "inventory.json"
            command = [BIN / "ansible-inventory", "--list", "--export", "--output", output]
            run(*command, "-i", source["source_path"], cwd=checkout).succeeded()
            self._imported[number] = f"#!/bin/sh\ncat <<'END'\n{output.read_text()}\nEND\n"
        return self._imported[number]

    def _collections_path(self, job):
        """RunJob.build_env: what a sync installed, then what the project's ansible.cfg says, then the image's."""
        config = configparser.ConfigParser()
        config.read(job / "project/ansible.cfg")
        paths = [job / "requirements_collections", config.get("defaults", "collections_path", fallback=None)]
        return ":".join(str(path) for path in (*paths, self._installed) if path)

    def _run(self, template, variables, cancel_when=None, job_type="run"):
        events = []
        with tempfile.TemporaryDirectory(prefix="roost-test-job-") as name:
            folder = Path(name)
            checkout = self.store.checkout(template["project"])
            fresh = {"symlinks": True, "copy_function": shutil.copy, "ignore": shutil.ignore_patterns(".git")}
            shutil.copytree(checkout, folder / "project", **fresh)
            for made in ("env", "inventory", "home"):
                (folder / made).mkdir()
            (folder / "inventory/hosts").write_text(self._inventory(template["inventory"]))
            (folder / "inventory/hosts").chmod(0o700)
            about = {"awx_job_id": next(self._ids), "awx_job_template_name": template["name"]}  # Job.awx_meta_vars
            text = extra_vars_text(variables | about, json.loads(template["extra_vars"]))
            (folder / "env/extravars").write_text(text)

            arguments, passwords = ["--check"] if job_type == "check" else [], {}
            for credential in self.store.linked(template, "credentials"):
                if credential["kind"] == "vault":
                    arguments.append("--ask-vault-pass")
                    passwords[r"Vault password:\s*?$"] = credential["inputs"]["vault_password"]

            environment = clean_environment(
                PATH=f"{BIN}:{os.environ['PATH']}",
                ANSIBLE_HOME=str(folder / "home"),
                ANSIBLE_COLLECTIONS_PATH=self._collections_path(folder),
                ANSIBLE_COLLECTIONS_PATHS=str(folder / "requirements_collections"),  # AWX sets the old name too
            )
            with mock.patch.dict(os.environ, environment, clear=True):
                runner = ansible_runner.run(
                    private_data_dir=name,
                    playbook=template["playbook"],
                    tags=template["job_tags"] or None,
                    cmdline=" ".join(arguments) or None,
                    passwords=passwords,
                    event_handler=events.append,
                    cancel_callback=lambda: bool(cancel_when and cancel_when(Job("running", events))),
                    settings={"pexpect_timeout": 0.2, "job_timeout": 400},
                    quiet=True,
                )
            wait_for(lambda: not pool_processes(folder))  # nothing of the job lives on, even if it was cancelled
        return Job(runner.status, events)
