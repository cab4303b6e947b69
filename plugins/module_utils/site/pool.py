"""Starting and stopping the personal HTCondor pool."""

import shlex
from pathlib import Path

from ..commands import run
from ..disk import lock_beside, locked, make_empty, text_if_any, write_file
from ..errors import RoostError
from ..schedulers.environment import use_personal_pool
from ..store.layout import Home
from . import daemons, pool_config
from .htcondor_tree import Source, ensure_htcondor


def ensure_started(home: Home, source: Source, workers: int, cpus: int, *, dry_run: bool) -> list[str]:
    """Fetch, configure and start the pool, as far as needed. Return what was done."""
    if not dry_run:
        daemons.refuse_root()
    with locked(lock_beside(home.pool), read_only=dry_run):
        release, actions = ensure_htcondor(home, source, dry_run=dry_run)
        config = pool_config.render(home.pool, release, workers, cpus)
        config_file = home.pool / "condor_config"
        running = daemons.pid_of("master", home.pool)
        if running and not actions and text_if_any(config_file) == config:
            return []
        if not dry_run:
            daemons.stop(home.pool)
            _lay_out(home, release, workers)
            write_file(config_file, config)
            _start(home, release, workers)
    names = ", ".join(pool_config.worker_names(workers))
    return [*actions, f"{'Restart' if running else 'Start'} a personal HTCondor pool in {home.pool}, with {names}"]


def _lay_out(home: Home, release: Path, workers: int) -> None:
    home.pool.mkdir(mode=0o700, exist_ok=True)
    for part in ("log", "spool", "lock", "etc", *(f"execute/{name}" for name in pool_config.worker_names(workers))):
        (home.pool / part).mkdir(parents=True, exist_ok=True)
    for stale in (*home.pool.glob("log/.*_address"), *home.pool.glob("log/start.txt")):
        stale.unlink()
    # Only HTCondor's own commands go on PATH: other programs of an unpacked tree would not run.
    make_empty(home.pool / "bin")
    for command in release.glob("bin/condor_*"):
        (home.pool / "bin" / command.name).symlink_to(command)
    quoted = shlex.quote(str(home.pool))
    write_file(home.pool / "env", f'export CONDOR_CONFIG={quoted}/condor_config PATH={quoted}/bin:"$PATH"\n')


def _start(home: Home, release: Path, workers: int) -> None:
    use_personal_pool(home)
    command: list[str | Path] = [release / "sbin/condor_master", "-f", "-pidfile", home.pool / "master.pid"]
    master = daemons.launch(command, home.pool, "CONDOR_CONFIG")
    daemons.await_start("pool", home.pool, [master], lambda: _is_ready(home, workers))


def _is_ready(home: Home, workers: int) -> bool:
    if not (home.pool / "log/.schedd_address").exists():
        return False
    try:
        run("condor_q", purpose="reach the queue")
        return len(set(run("condor_status", "-af", "Machine", purpose="list the workers").split())) == workers
    except RoostError:
        return False
