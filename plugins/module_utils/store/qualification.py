"""What `qualify` has found of each worker. All projects of one `roost_home` share it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from .layout import Home
from .ledger import store, stored

PASSED, LOADS, FAILED, UNTESTED = "passed", "loads", "failed", "untested"
_FORMAT = 1  # of this file alone: another project of the home, or its follower, may run an earlier release


@dataclass(frozen=True)
class Qualification:
    state: str
    detail: str = ""
    cause: str = ""  # of a failure, from results.problems
    subject: str = ""  # digest of the worker and the runtime, as they were
    means: str = ""  # digest of what else could have made it fail
    at: float = 0


def read_qualifications(home: Home, runtime_key: str) -> dict[str, Qualification]:
    path = home.qualify / f"{runtime_key}.json"
    if not path.exists():
        return {}
    with stored(path) as contents:
        return {worker: Qualification(**result) for worker, result in contents["workers"].items()}


def write_qualifications(home: Home, runtime_key: str, results: Mapping[str, Qualification]) -> None:
    workers = {worker: asdict(result) for worker, result in results.items()}
    store(home.qualify / f"{runtime_key}.json", {"workers": workers}, _FORMAT)


def failed_workers(home: Home, runtime_key: str) -> dict[str, str]:
    """Each with its cause."""
    results = read_qualifications(home, runtime_key).items()
    return {worker: f"{result.cause}: {result.detail}" for worker, result in results if result.state == FAILED}
