"""Calling Slurm's commands, and reading the forms in which they answer."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from ...commands import capture
from ...errors import RoostError

# Variables such as SQUEUE_PARTITION would hide jobs. Jobs inherit these, and so none of the account's secrets.
_PASSED_ON = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "SLURM_CONF", "SLURM_CONF_SERVER")
_NOTHING = ("(null)", "N/A", "n/a", "None", "NONE", "UNLIMITED")
_FIELD = re.compile(r"(?:^| )([A-Z][\w:/]*)=")


def ask(*argv: str, purpose: str, script: str = "", inherit: Sequence[int] = ()) -> str:
    """Return what a command prints, with times as seconds since 1970. `purpose` completes "Could not ..."."""
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    try:
        done = capture(*argv, text=script, env={**environment, "SLURM_TIME_FORMAT": "%s"}, pass_fds=inherit, cwd="/")
    except OSError as error:
        raise RoostError(
            f"Could not {purpose} on Slurm: {error}. List a login node in the group roost_submit, with Slurm's "
            "commands on the PATH of a plain ssh command, or set roost_personal_pool: true."
        ) from error
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).split())[-600:]
        raise RoostError(
            f"Could not {purpose} on Slurm: {said}. Nothing is lost: run again once that is mended, in resources if "
            "it names one of them, and squeue answers on the submit host. (The provision stage starts a personal pool.)"
        )
    return done.stdout


def value(text: str) -> str:
    """Slurm has many words for nothing."""
    return "" if text.strip() in _NOTHING else text.strip()


def items(text: str) -> list[str]:
    return [item for item in text.split(",") if item]


def records(text: str) -> list[dict[str, str]]:
    """What `scontrol --oneliner show` prints. A free text, such as a comment, cannot replace an earlier field."""
    split = (_FIELD.split(line)[1:] for line in text.splitlines())
    return [dict(reversed(list(zip(parts[::2], map(value, parts[1::2]))))) for parts in split if parts]


def seconds(text: str) -> int | None:
    """A limit, as [days-]hours:minutes:seconds or minutes:seconds."""
    if found := re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+)", text):
        return sum(int(part or 0) * unit for part, unit in zip(found.groups(), (86400, 3600, 60, 1)))
    return None
