"""Every path that Roost uses on the submit host."""

from __future__ import annotations

import re
import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from ..disk import digest
from ..errors import RoostError

# What HTCondor's configuration and submit languages, and a script's first line, all take literally.
_PLAIN_PATH = re.compile(r"/[\w/.+@-]*")


def new_tag() -> str:
    """A folder name that is unique, and sorts by time."""
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"


def plain_name(project: str) -> str:
    """A project's folder. A name that a scheduler could misread gives way to a plain one."""
    plain = re.sub(r"^\.|[^A-Za-z0-9_.+-]+", "_", project)[:100]
    return project if plain == project else f"{plain}-{digest(project)[:8]}"


@dataclass(frozen=True)
class Home:
    """`roost_home`: one folder a project, and Roost's own tools in `.roost`."""

    root: Path

    def __post_init__(self) -> None:
        if not _PLAIN_PATH.fullmatch(str(self.root)):
            raise RoostError(
                f"roost_home: expected an absolute path of letters, digits and . _ + @ -, found {str(self.root)!r}."
            )

    @property
    def tools(self) -> Path:
        return self.root / ".roost"

    @property
    def python_env(self) -> Path:
        return self.tools / "python"

    @property
    def python(self) -> Path:
        return self.python_env / "bin/python"

    @property
    def octave(self) -> Path:
        return self.tools / "octave"

    @property
    def htcondor(self) -> Path:
        return self.tools / "htcondor"

    @property
    def pool(self) -> Path:
        return self.tools / "pool"

    @property
    def slurm(self) -> Path:
        """The personal pool, where it is a Slurm."""
        return self.tools / "slurm"

    @property
    def qualify(self) -> Path:
        """The workers' verdicts, and the jobs that gave them."""
        return self.tools / "qualify"

    @property
    def digests(self) -> Path:
        return self.tools / "digests/digests.json"

    @property
    def private_tools(self) -> list[Path]:
        """The folders that hold data of projects."""
        return [self.qualify, self.digests.parent]

    def project(self, name: str) -> Workspace:
        return Workspace(self.root / plain_name(name))


@dataclass(frozen=True)
class Workspace:
    """One project's builds, records and results."""

    root: Path

    @property
    def lock(self) -> Path:
        return self.root / "lock"

    @property
    def owner(self) -> Path:
        """Says which project this is the workspace of."""
        return self.root / "owner.json"

    @property
    def access(self) -> Path:
        """Says with which group the results are shared."""
        return self.root / "access.json"

    @property
    def folders(self) -> list[Path]:
        """All that Roost makes at the top. Sharing the results makes them first, so that none comes to be open."""
        named = [self.follower, self.index.parent, self.export, self.store, self.builds, self.batches, self.reports]
        return [*named, self.tracked, self.all_results, self.root / "ledger", self.root / "aside"]

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def scheduler(self) -> Path:
        """Names the one that the project last ran on."""
        return self.root / "scheduler"

    @property
    def follower(self) -> Path:
        """The follower job's code, appointment and log."""
        return self.root / "follower"

    @property
    def index(self) -> Path:
        return self.root / "index/index.sqlite"

    @property
    def tracked(self) -> Path:
        """What was last seen of the files and folders that tasks read in place."""
        return self.root / "tracked"

    @property
    def export(self) -> Path:
        return self.root / "export"

    @property
    def store(self) -> Path:
        """Shipped files, each named by its SHA-256."""
        return self.root / "store"

    @property
    def builds(self) -> Path:
        return self.root / "builds"

    def build(self, identity: str) -> Path:
        return self.builds / f"{identity}.tar"

    def campaigns(self) -> list[str]:
        """Every campaign that has ever been run, also those that have since left the project."""
        return sorted(path.name for path in self.root.glob("ledger/*"))

    def ledger(self, campaign: str) -> Path:
        return self.root / "ledger" / campaign

    @property
    def all_results(self) -> Path:
        return self.root / "results"

    def results(self, campaign: str) -> Path:
        return self.all_results / campaign

    def aside(self, campaign: str) -> Path:
        """Where outputs lie, by batch and label, for as long as they are not a verified result."""
        return self.root / "aside" / campaign

    @property
    def batches(self) -> Path:
        """A folder for each batch of jobs that were submitted together."""
        return self.root / "jobs"

    def job(self, name: str) -> Path:
        """What the job `<batch>/<number>` printed and recorded."""
        return self.batches / name

    def attempt_folder(self, job: str, slot: int) -> str:
        """One task's logs and provenance. It is text, since a Path for each of 100,000 takes longer than the work."""
        return f"{self.root}/jobs/{job}/{slot}"

    def delivery(self, job: str) -> Path:
        return self.job(job).with_suffix(".tar")
