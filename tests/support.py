"""Running Roost as its users do, with a home and a pool that belong to the test."""

import json
import os
import pwd
import re
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / ".venv/bin"
IS_ROOT = os.getuid() == 0
DEMO = ROOT / "scenarios/window_overlap"
FAULTS = ROOT / "tests/projects/faults"
SUBMIT, START, HOLD = 0, 1, 12  # HTCondor's event codes


def clean_environment(**changes):
    """The caller's proxies and certificates, but none of its pool, Ansible settings or Python path."""
    theirs = ("ANSIBLE_", "CONDOR_", "_CONDOR_", "PYTHON", "XDG_", "MAKE", "MFLAGS", "ARGS", "OCTAVE_")
    return {**{name: value for name, value in os.environ.items() if not name.startswith(theirs)}, **changes}


@dataclass
class Run:
    status: int
    output: str

    @property
    def changed(self):
        return int(re.findall(r"changed=(\d+)", self.output)[-1])

    def succeeded(self):
        assert self.status == 0, self.output
        return self

    def failed(self):
        assert self.status != 0, self.output
        assert "Traceback" not in self.output, self.output
        return self


def run(*argv, cwd=ROOT, env=None, user=None, timeout=900):
    account = {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": []} if user else {}
    done = subprocess.run(
        argv,
        cwd=cwd,
        env=env or clean_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
        check=False,
        **account,
    )
    return Run(done.returncode, done.stdout)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)
    return found


@contextmanager
def background(*argv):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    env = clean_environment(PYTHONUNBUFFERED="1")
    with subprocess.Popen(argv, cwd=ROOT, env=env, text=True, **streams) as process:
        watchdog = threading.Timer(600, process.terminate)  # so that a test which reads its output cannot hang
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.terminate()


@contextmanager
def open_folder():
    """A scratch folder that other accounts may enter, unlike pytest's."""
    with tempfile.TemporaryDirectory(prefix="roost-test-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


def pool_processes(home):
    """The ids of the processes that work in a home: daemons run from the pool's folder, and jobs below it."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if link.readlink().is_relative_to(home):
                found.append(int(link.parent.name))
        except OSError:
            continue
    return found


def snapshot(folder, but=".roost"):
    """Every path below a folder, with its time of change."""
    paths = (path for path in folder.rglob("*") if but not in path.relative_to(folder).parts)
    return {path: path.lstat().st_mtime_ns for path in paths}


@dataclass
class Site:
    """inventory/local, moved to a folder of its own."""

    folder: Path
    variables: dict = field(default_factory=dict)
    path: str = os.environ["PATH"]
    owner: str | None = "nobody" if IS_ROOT else None

    @property
    def home(self):
        return self.folder / "home"

    def command(self, *arguments, playbook="site.yml", **variables):
        ours = {"roost_home": str(self.home), "roost_run_as": self.owner or "", "roost_report_dir": str(self.reports)}
        # Marked unsafe, so that a test's path with {{ }} in it stays a path.
        lines = [
            f"{name}: {'!unsafe ' * isinstance(value, str)}{json.dumps(value)}\n"
            for name, value in {**ours, **self.variables, **variables}.items()
        ]
        descriptor, extra = tempfile.mkstemp(dir=self.folder, suffix=".yml")
        with os.fdopen(descriptor, "w") as stream:
            stream.writelines(lines)
        return [BIN / "ansible-playbook", playbook, "-e", f"@{extra}", *arguments]

    def play(self, *arguments, **variables):
        return run(*self.command(*arguments, **variables), env=clean_environment(PATH=self.path), timeout=400)

    def teardown(self):
        return self.play(playbook="playbooks/teardown.yml").succeeded()

    @property
    def reports(self):
        return self.folder / "reports"

    def condor(self, tool, *arguments):
        pool = self.home / ".roost/pool"
        env = clean_environment(CONDOR_CONFIG=str(pool / "condor_config"))
        return run(pool / "bin" / tool, *arguments, env=env, user=self.owner, cwd="/").succeeded().output

    def path_with_tools(self):
        """A PATH on which this site's HTCondor and Octave count as installed, which spares others the downloads."""
        tools = self.home / ".roost"
        links = self.folder / "installed"
        links.mkdir(exist_ok=True)
        for program in (tools / "htcondor/usr/sbin/condor_master", tools / "octave/bin/octave"):
            if program.exists() and not (links / program.name).exists():
                (links / program.name).symlink_to(program)
        return f"{links}:{self.path}"


@contextmanager
def new_site(**settings):
    with open_folder() as folder:
        site = Site(folder, **settings)
        try:
            yield site
        finally:
            site.teardown()


class Project:
    """A copy of a project, which a test may edit and run on a site."""

    def __init__(self, site, original, folder, home=None):
        self.site = site
        self.workspace = (home or site.home) / folder.name
        self.folder = shutil.copytree(original, folder)
        self.settings = yaml.safe_load((folder / "roost.yml").read_bytes())
        ((self.campaign_name, self.campaign),) = self.settings["roost_campaigns"].items()

    def arguments(self, **variables):
        saved = self.folder / ".roost.yml"  # renamed into place, since another run may be reading it
        saved.write_text(yaml.safe_dump(self.settings, sort_keys=False))
        saved.replace(self.folder / "roost.yml")
        return {"roost_project": str(self.folder), "roost_report_dir": str(self.folder / "roost-reports"), **variables}

    def run(self, *arguments, **variables):
        """Build and run, on a site that is already provisioned."""
        return self.site.play("--skip-tags", "provision", *arguments, **self.arguments(**variables))

    def in_background(self):
        return background(*self.site.command("--skip-tags", "provision", **self.arguments()))

    def running_job(self):
        """Wait until the project's only job has started, and return its id."""
        wait_for(lambda: self.events(START) >= self.events(SUBMIT) > 0)
        (job,) = self.site.condor("condor_q", "-run", "-af:j", "Owner").splitlines()
        return job.split()[0]

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    @property
    def summary(self):
        return json.loads((self.folder / "roost-reports" / self.campaign_name / "summary.json").read_bytes())

    @property
    def problems(self):
        return {problem["label"]: problem for problem in self.summary["problems"]}

    @property
    def results(self):
        return Path(self.summary["results_dir"])

    def events(self, code):
        """How often HTCondor itself has logged an event of this project."""
        logs = "".join(log.read_text() for log in self.workspace.glob("jobs/*/events.log"))
        return len(re.findall(rf"^{code:03} \(", logs, re.MULTILINE))
