"""Starting and stopping the personal Slurm, from the programs that the host has."""

from __future__ import annotations

import os
import re
import secrets
import shlex
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ..commands import run
from ..disk import digest, locked, write_text
from ..errors import RoostError, listing
from ..schedulers.slurm.commands import ask
from ..store.layout import Home
from . import daemons, slurm_config
from .pool_config import worker_names

_PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "sinfo")
_START_SECONDS = 120
_STOP_SECONDS = 30
_LONGEST_SOCKET = 107  # bytes in the path of a Unix socket
_AS_LOCALHOST = [
    *("unshare", "--user", "--map-current-user", "--keep-caps", "--uts"),
    *("sh", "-c", 'hostname localhost && exec "$@"', "-"),
]


def ensure_started(home: Home, workers: int, cpus: int, *, dry_run: bool) -> list[str]:
    """Configure and start the cluster, as far as needed. Return what was done."""
    folder, names = home.slurm, worker_names(workers)
    programs = _programs()
    if len(os.fsencode(folder / "munge.socket")) > _LONGEST_SOCKET:
        raise RoostError(f"roost_home: expected at most 80 characters for a personal Slurm, found {home.root}.")
    if not dry_run:
        daemons.refuse_root()
    with locked(home.tools / ".slurm.lock", read_only=dry_run):
        running = [_daemon(folder, name) for name in ("munged", "slurmctld", *names)]
        ports = [int(port) for port in re.findall(r"Port=(\d+)", _read(folder / "slurm.conf"))]
        if all(running) and len(ports) == workers + 1 and _read(folder / "started") == _identity(folder, ports, cpus):
            return []
        if not dry_run:
            _stop(folder)
            ports = _free_ports(workers + 1)
            _lay_out(folder, slurm_config.render(folder, ports, cpus), names)
            home.use_personal_pool()
            _start(folder, programs, names)
            write_text(folder / "started", _identity(folder, ports, cpus))
    return [f"{'Restart' if any(running) else 'NextAttempt'} a personal Slurm in {folder}, with {', '.join(names)}"]


def ensure_stopped(home: Home, *, dry_run: bool) -> list[str]:
    """End the daemons and their jobs. The queue is kept, and resumes with the cluster."""
    if not daemons.processes(home.slurm):
        return []
    if not dry_run:
        with locked(home.tools / ".slurm.lock"):
            _stop(home.slurm)
    return [f"Stop the personal Slurm in {home.slurm}"]


def _programs() -> dict[str, str]:
    path = f"{os.environ.get('PATH', os.defpath)}:/usr/sbin"
    found = {name: shutil.which(name, path=path) or "" for name in _PROGRAMS}
    if missing := [name for name in found if not found[name]]:
        raise RoostError(
            f"Expected Slurm's programs for a personal Slurm, found no {listing(missing)}. "
            "On Debian, install slurmctld, slurmd, slurm-client and munge. Or set roost_scheduler: htcondor."
        )
    return found


def _identity(folder: Path, ports: Sequence[int], cpus: int) -> str:
    return digest([slurm_config.render(folder, ports, cpus), _read(folder / slurm_config.OWN_SETTINGS)])


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _port in range(count)]


def _lay_out(folder: Path, files: Mapping[str, str], names: Sequence[str]) -> None:
    folder.mkdir(exist_ok=True)
    folder.chmod(0o700)
    shutil.rmtree(folder / "scratch", ignore_errors=True)
    for part in ("log", "state", *(f"{kind}/{name}" for kind in ("spool", "scratch") for name in names)):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_text(folder / name, text, mode=0o700 if name.endswith(".sh") else 0o600)
    if not (folder / "munge.key").exists():
        write_text(folder / "munge.key", secrets.token_hex(64), mode=0o600)
    if not _read(folder / slurm_config.OWN_SETTINGS):  # Slurm complains of an empty file
        write_text(folder / slurm_config.OWN_SETTINGS, "# Your own settings. The provision stage applies them.\n")
    write_text(folder / "env", f"export SLURM_CONF={shlex.quote(str(folder / 'slurm.conf'))}\n")


def _start(folder: Path, programs: Mapping[str, str], names: Sequence[str]) -> None:
    environment = {"PATH": os.defpath, "SLURM_CONF": os.environ["SLURM_CONF"], daemons.MARK: str(folder)}
    # Slurm can listen on every address or on that of the host's name. If that is not loopback, it gets another name.
    prefix = [] if _is_loopback(socket.gethostname()) else _AS_LOCALHOST
    started: list[subprocess.Popen[bytes]] = []

    def launch(*argv: str) -> None:
        with (folder / "log/start.txt").open("a" if started else "w") as log:
            streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            started.append(subprocess.Popen(argv, env=environment, cwd=folder, start_new_session=True, **streams))

    def has_failed() -> bool:
        return any(process.poll() for process in started)

    (folder / "munge.socket").unlink(missing_ok=True)
    files = {"key-file": "munge.key", "socket": "munge.socket", "pid-file": "munged.pid", "seed-file": "munge.seed"}
    launch(programs["munged"], "--foreground", "--force", *(f"--{key}={folder / name}" for key, name in files.items()))
    daemons.wait(lambda: has_failed() or (folder / "munge.socket").exists(), _START_SECONDS)
    began = time.time()
    launch(*prefix, programs["slurmctld"], "-D")
    for name in names:
        launch(*prefix, programs["slurmd"], "-D", "-N", name)
    daemons.wait(lambda: has_failed() or _is_ready(folder, names), _START_SECONDS)
    if has_failed() or not _is_ready(folder, names):
        _stop(folder)
        printed = "\n".join(_read(folder / "log/start.txt").splitlines()[-8:])
        raise RoostError(f"The personal Slurm did not start. Its logs are in {folder / 'log'}.\n{printed}".strip())
    _requeue_older(began)


def _requeue_older(moment: float) -> None:
    """Jobs end with the daemons, which Slurm would take half an hour to notice."""
    running = ask("squeue", "--noheader", "--array", "--states=running,suspended", "--format=%i %S", purpose="start")
    for job, began in map(str.split, running.splitlines()):
        if int(began) < int(moment):
            with suppress(RoostError):  # Slurm has noticed
                ask("scontrol", "requeue", job, purpose="queue a job again")


def _is_loopback(host: str) -> bool:
    with suppress(OSError):
        return socket.gethostbyname(host).startswith("127.")
    return False


def _is_ready(folder: Path, names: Sequence[str]) -> bool:
    if not all(_daemon(folder, name) for name in ("slurmctld", *names)):
        return False
    with suppress(RoostError):
        states = "--states=idle,mixed,allocated,drain"
        listed = run("sinfo", "--Node", "--noheader", "--responding", states, "--format=%N", purpose="list the nodes")
        return set(listed.split()) >= set(names)
    return False


def _stop(folder: Path) -> None:
    if controller := _daemon(folder, "slurmctld"):
        daemons.send(controller, signal.SIGTERM)  # on which it saves the queue
        daemons.wait(lambda: not daemons.belongs(controller, folder), _STOP_SECONDS)
    daemons.kill_all(folder)


def _daemon(folder: Path, name: str) -> int | None:
    pid = _read(folder / f"{name}.pid").strip()
    return int(pid) if pid.isdigit() and daemons.belongs(int(pid), folder) else None


def _read(path: Path) -> str:
    with suppress(FileNotFoundError):
        return path.read_text("utf-8", errors="replace")
    return ""
