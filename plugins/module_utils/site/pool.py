"""Starting and stopping the personal HTCondor pool."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from ..commands import run
from ..disk import locked, make_empty, write_text
from ..errors import RoostError
from ..store.layout import Home
from . import daemons, pool_config
from .htcondor_tree import Source, ensure_htcondor

_START_SECONDS = 120
_STOP_SECONDS = 30


def ensure_started(home: Home, source: Source, workers: int, cpus: int, *, dry_run: bool) -> list[str]:
    """Fetch, configure and start the pool, as far as needed. Return what was done."""
    if not dry_run:
        daemons.refuse_root()
    with locked(home.tools / ".pool.lock", read_only=dry_run):
        release, actions = ensure_htcondor(home, source, dry_run=dry_run)
        config = pool_config.render(home.pool, release, workers, cpus)
        config_file = home.pool / "condor_config"
        running = _master(home) is not None
        if running and not actions and config_file.is_file() and config_file.read_text("utf-8") == config:
            return []
        if not dry_run:
            _stop(home)
            _lay_out(home, release, workers)
            write_text(config_file, config)
            _start(home, release, workers)
    names = ", ".join(pool_config.worker_names(workers))
    return [
        *actions,
        f"{'Restart' if running else 'NextAttempt'} a personal HTCondor pool in {home.pool}, with {names}",
    ]


def ensure_stopped(home: Home, *, dry_run: bool) -> list[str]:
    """End the daemons and their jobs. The queue is kept, and resumes with the pool."""
    if not daemons.processes(home.pool):
        return []
    if not dry_run:
        with locked(home.tools / ".pool.lock"):
            _stop(home)
    return [f"Stop the personal HTCondor pool in {home.pool}"]


def _lay_out(home: Home, release: Path, workers: int) -> None:
    home.pool.mkdir(mode=0o700, exist_ok=True)
    for part in ("log", "spool", "lock", "etc", *(f"execute/{name}" for name in pool_config.worker_names(workers))):
        (home.pool / part).mkdir(parents=True, exist_ok=True)
    for stale in home.pool.glob("log/.*_address"):
        stale.unlink()
    # Only HTCondor's own commands go on PATH: other programs of an unpacked tree would not run.
    make_empty(home.pool / "bin")
    for command in release.glob("bin/condor_*"):
        (home.pool / "bin" / command.name).symlink_to(command)
    quoted = shlex.quote(str(home.pool))
    write_text(home.pool / "env", f'export CONDOR_CONFIG={quoted}/condor_config PATH={quoted}/bin:"$PATH"\n')


def _start(home: Home, release: Path, workers: int) -> None:
    home.use_personal_pool()
    environment = {"PATH": os.defpath, "CONDOR_CONFIG": os.environ["CONDOR_CONFIG"], daemons.MARK: str(home.pool)}
    output = home.pool / "log/start.txt"
    with output.open("w") as stream:
        master = subprocess.Popen(
            [release / "sbin/condor_master", "-f", "-pidfile", home.pool / "master.pid"],
            env=environment,
            cwd=home.pool,
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            start_new_session=True,
        )
    daemons.wait(lambda: master.poll() is not None or _is_ready(home, workers), _START_SECONDS)
    if not _is_ready(home, workers):
        _stop(home)
        printed = output.read_text("utf-8", errors="replace")
        raise RoostError(f"The personal pool did not start. Its logs are in {output.parent}.\n{printed}".strip())


def _is_ready(home: Home, workers: int) -> bool:
    if not (home.pool / "log/.schedd_address").exists():
        return False
    try:
        run("condor_q", purpose="reach the queue")
        return len(set(run("condor_status", "-af", "Machine", purpose="list the workers").split())) == workers
    except RoostError:
        return False


def _stop(home: Home) -> None:
    if master := _master(home):
        daemons.send(master, signal.SIGQUIT)  # a fast shutdown, in which it ends its daemons and their jobs
        daemons.wait(lambda: master not in daemons.processes(home.pool), _STOP_SECONDS)
    daemons.kill_all(home.pool)


def _master(home: Home) -> int | None:
    with suppress(FileNotFoundError, ValueError):
        pid = int((home.pool / "master.pid").read_text("ascii"))
        if daemons.belongs(pid, home.pool):
            return pid
    return None
