"""Roles that call one module, without `ansible-playbook`, which takes longer to start than they take to run.

The roles' own arguments go to the real action plugins, and those start the real modules as the jobs' account.
Left out are the parsing of playbooks, and the packing of modules for a remote host.
"""

import importlib
import json
import pwd
import shutil
import subprocess
import tarfile
import tempfile
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import ansible
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar

from plugins.module_utils.disk import locked
from plugins.module_utils.errors import RoostError

ROOT = Path(__file__).resolve().parents[1]
RUN_SECONDS = 600  # after which a run is taken to hang
_SETTINGS = (
    "roles/roost/defaults/main.yml",
    "roles/roost/vars/main.yml",
    "inventory/local/group_vars/roost_submit.yml",
)


def run_roles(roles, site, variables, environment, check_mode=False):
    """Return whether it failed, and what it printed, ending with the number of changed tasks as a recap has it."""
    templar = Templar(_loader(), {name: value for path in _SETTINGS for name, value in _read(path).items()} | variables)
    lines, changed, deadline = [], 0, time.monotonic() + RUN_SECONDS
    for role in roles:
        task = _read(f"roles/{role}/tasks/main.yml")[0]
        (module,) = (key for key in task if key.startswith("roost.matlab."))
        arguments = templar.template(task[module])
        action = _action(module.removeprefix("roost.matlab."), site, environment, lines, deadline)
        action._task = SimpleNamespace(args=arguments, check_mode=check_mode, no_log=False)
        try:
            result = action.act({})
        except RoostError as error:
            result = {"failed": True, "msg": str(error)}
        if result.get("failed"):
            return True, "\n".join([*lines, result["msg"], f"changed={changed}"])
        lines += result["actions"] if role in ("cancel", "prune") else []
        changed += result.get("changed", False)
    return False, "\n".join([*lines, f"changed={changed}"])


def _action(name, site, environment, lines, deadline):
    class Direct(importlib.import_module(f"plugins.action.{name}").ActionModule):
        def __init__(self):
            self._display = SimpleNamespace(display=lambda text, **how: lines.append(text), columns=80)

        def _execute_module(self, module, args, task_vars):
            assert time.monotonic() < deadline, "\n".join(["The run hangs:", *lines])
            arguments = {**args, "_ansible_check_mode": self._task.check_mode, "_ansible_no_log": True}
            return call_module((module or name).rpartition(".")[2], arguments, site, environment)

        def _send(self, local, missing):
            descriptor, path = tempfile.mkstemp(dir=site.folder, suffix=".tar")
            with open(descriptor, "wb") as stream, tarfile.open(fileobj=stream, mode="w", dereference=True) as archive:
                for sha256 in missing:
                    archive.add(local.manifest.to_ship[sha256], sha256)
            if site.owner:
                shutil.chown(path, site.owner)
            return path

    return Direct()


def call_module(module, arguments, site, environment):
    account = {"user": site.owner, "group": pwd.getpwnam(site.owner).pw_gid, "extra_groups": []} if site.owner else {}
    done = subprocess.run(
        [site.home / ".roost/python/bin/python", "-m", f"plugins.modules.{module}"],
        input=json.dumps({"ANSIBLE_MODULE_ARGS": arguments}),
        cwd=readable_copy(site),
        env=environment,
        capture_output=True,
        text=True,
        timeout=RUN_SECONDS,
        check=False,
        **account,
    )
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def readable_copy(site):
    """The checkout may lie where the jobs' account cannot read it."""
    copy = site.folder / "direct"
    with locked(site.folder / "lock"):
        if not copy.exists():
            shutil.copytree(ROOT / "plugins", copy / "plugins")
            shutil.copytree(Path(ansible.__file__).parent, copy / "ansible")
            for folder in copy.glob("**/") if site.owner else ():
                shutil.chown(folder, site.owner)  # so that Python keeps what it compiles
    return copy


@cache
def _loader():
    init_plugin_loader()
    return DataLoader()


def _read(path):
    return _loader().load_from_file(str(ROOT / path), trusted_as_template=True)
