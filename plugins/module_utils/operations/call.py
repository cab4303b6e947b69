"""What an operation is given, and how its errors and questions become a response."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..disk import BusyError
from ..errors import RoostError
from ..schedulers.environment import use_personal_pool
from ..store.layout import Home

Result = dict[str, Any]


class AskControllerError(Exception):
    """The operation cannot go on until the controller has answered its one argument, which becomes the response."""


@dataclass
class Call:
    options: dict[str, Any]
    dry_run: bool
    home: Home
    announced: dict[str, bool] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)  # become Ansible's warnings

    def announce(self, sentence: str, *, changed: bool = False) -> None:
        """Have the action plugin print this. With `changed` the task counts as a change."""
        self.announced[sentence] = changed

    def require(self, *packages: str) -> None:
        """Refuse to go on without these packages of Roost's Python environment."""
        if missing := [name for name in packages if importlib.util.find_spec(name) is None]:
            raise RoostError(
                f"Expected Roost's Python environment in {self.home.python_env}, found no {', '.join(missing)}. "
                "Run the provision stage, or the role python_env, with the same roost_home."
            )

    def choose_pool(self) -> None:
        if self.options["personal_pool"]:
            use_personal_pool(self.home)


def answer(operation: Callable[[Call], Result], request: Result) -> Result:
    options = request["options"]
    try:
        call = Call(options, request["dry_run"], Home(Path(options["home"])))
        try:
            result = operation(call)
        except BusyError as lock:
            result = {"busy": str(lock)}
        except AskControllerError as question:
            result = question.args[0]
    except RoostError as error:
        return {"failed": True, "msg": str(error)}
    except OSError as error:
        remedy = "The account that owns the jobs (roost_run_as) needs access and free space there, and in roost_home"
        return {"failed": True, "msg": f"{error}. {remedy} ({options['home']})."}
    told = {"announced": list(call.announced.items()), "cautions": call.cautions}
    return {**result, **{key: value for key, value in told.items() if value}}


def acted(actions: list[str]) -> Result:
    """The result of an operation that describes its changes in sentences."""
    return {"changed": bool(actions), "actions": actions}
