"""Why a task is not verified: one vocabulary of causes, each with its remedy."""

from __future__ import annotations

from dataclasses import dataclass

_RETRY = "To try it again unchanged, run with -e roost_retry_failed=true."
_REMEDIES = {
    "error": "Mend the code of roost_apps.{app}, or the task's parameters in {campaign}. " + _RETRY,
    "exit_status": "Read the task's stderr.txt, and mend the code of roost_apps.{app}. " + _RETRY,
    "signal": "Read the task's stderr.txt. If it was killed, raise {campaign}.resources.memory. " + _RETRY,
    "time_limit": "Raise {campaign}.resources.time.",
    "missing_output": "Have the function write it in its current folder, or mend {campaign}.outputs.",
    "unreadable_output": "Have the function write it with save(..., '-v7').",
    "wrong_result": "Mend the code of roost_apps.{app} or, if the result is right, the rules in {campaign}.verify.",
    "broken_check": "Mend {campaign}.verify or its reference. The result is kept, and will be checked again.",
    "held": "If it needed more, raise {campaign}.resources. " + _RETRY,
    "runtime_missing": "Set roost_runtimes.{runtime}.root to a folder that every worker has. " + _RETRY,
    "lost": "Look in the events.log of its batch for who removed it. " + _RETRY,
}


@dataclass(frozen=True)
class Problem:
    cause: str
    detail: str

    def remedy(self, campaign: str, app: str, runtime: str) -> str:
        return _REMEDIES[self.cause].format(campaign=f"roost_campaigns.{campaign}", app=app, runtime=runtime)


class RejectedError(Exception):
    """A file did not pass its rules, or the rules could not be applied."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.problem = Problem(cause, detail)
