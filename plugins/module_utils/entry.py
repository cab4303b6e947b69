"""What the modules' `main()` functions share. The rest of the library knows nothing of modules."""

from __future__ import annotations

import gc
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

from ansible.module_utils.basic import AnsibleModule

from .apps.matlab_code.syntax import NoParserError
from .bytecode import import_from_a_copy
from .disk import BusyError
from .errors import RoostError
from .spec.resources import SCHEDULERS
from .store.layout import Home

Options = dict[str, dict[str, Any]]
Work = Callable[[AnsibleModule, Home], dict[str, Any]]

PROJECT_OPTIONS: Options = {"project": {"type": "dict", "required": True}, "shipment": {"type": "str"}}
PICK_OPTIONS: Options = {"only": {"type": "raw"}, "labels": {"type": "raw"}}
POOL_OPTIONS: Options = {"personal_pool": {"type": "bool", "default": False}}
SCHEDULER_OPTIONS: Options = {"scheduler": {"type": "str", "choices": list(SCHEDULERS), "default": SCHEDULERS[0]}}
CONDA_OPTIONS: Options = {"conda_channel": {"type": "str", "default": "conda-forge"}}


_ANNOUNCED: dict[str, bool] = {}


class _Module(AnsibleModule):
    def exit_json(self, **result: Any) -> NoReturn:
        super().exit_json(**result, **({"announced": list(_ANNOUNCED.items())} if _ANNOUNCED else {}))


def announce(sentence: str, *, changed: bool = False) -> None:
    """Have the action plugin print this, however the module ends. With `changed` the task counts as a change."""
    _ANNOUNCED[sentence] = changed


def run_module(work: Work, options: Options) -> None:
    gc.set_threshold(100_000)  # with the default, a large campaign spends a third of its time in the collector
    kind: type[AnsibleModule] = _Module
    module = kind({"home": {"type": "path", "default": "~/roost"}, **options}, supports_check_mode=True)
    try:
        home = Home(Path(module.params["home"]))
        try:
            result = work(module, home)
        except NoParserError:
            use_roost_python(module, home, needs=[])
            raise
    except BusyError as lock:
        module.exit_json(busy=str(lock))
    except RoostError as error:
        module.fail_json(msg=str(error))
    except OSError as error:
        module.fail_json(
            msg=f"{error}. The account that owns the jobs (roost_run_as) needs access and free space there, "
            f"and in roost_home ({module.params['home']})."
        )
    module.exit_json(**result)


def run_reader(read: Callable[[Path], dict[str, Any]], option: str) -> None:
    """For a module that describes one path, and has no use for `roost_home`."""
    module = AnsibleModule({option: {"type": "path", "required": True}}, supports_check_mode=True)
    try:
        result = read(Path(module.params[option]).absolute())
    except (RoostError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, **result)


def run_on_system(work: Callable[[AnsibleModule], dict[str, Any]], options: Options) -> None:
    """For a module that looks after the host itself, as root, and has no use for `roost_home`."""
    module = AnsibleModule(options, supports_check_mode=True)
    os.environ["PATH"] = os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin"
    try:
        result = work(module)
    except (RoostError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(**result)


def acted(actions: list[str]) -> dict[str, Any]:
    """The result of a module that describes its changes in sentences."""
    return {"changed": bool(actions), "actions": actions}


def use_roost_python(module: AnsibleModule, home: Home, needs: Iterable[str]) -> None:
    """If Roost has an environment and this is not it, the module ends here and asks to be called in it.

    Ansible's own respawn_module will not do: it hangs on arguments that are larger than a pipe's buffer.
    """
    if home.python.exists() and Path(sys.prefix).resolve() != home.python_env.resolve():
        module.exit_json(roost_python=str(home.python))
    if missing := [name for name in needs if importlib.util.find_spec(name) is None]:
        raise RoostError(
            f"Expected Roost's Python environment in {home.python_env}, found no {', '.join(missing)}. "
            "Run the provision stage, or the role python_env, with the same roost_home."
        )
    import_from_a_copy(home.python_env / "roost", dry_run=module.check_mode)
