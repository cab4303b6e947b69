"""Mounting shares. Whatever touches one runs in a child with a deadline, so that a dead server hangs nothing."""

from __future__ import annotations

import posixpath
from contextlib import suppress
from pathlib import Path

from ...commands import NoAnswerError, run_within
from ...disk import umask
from ...errors import RoostError
from ...spec.mounts import Mount
from . import tables

MOUNTINFO = Path("/proc/self/mountinfo")


def converge(mount: Mount, recorded: Mount | None, seconds: float, check_mode: bool) -> list[str]:
    """Make the kernel agree with `mount`. `recorded` is what fstab has for its path."""
    try:
        present = _present(mount.path, seconds)
        if present is None:
            _check_hides_nothing(mount, seconds)
            if not check_mode:
                _attach(mount, seconds)
            return [f"Mount {mount.src} at {mount.path}."]
        fault = _difference(mount, present, recorded, seconds) or _server_fault(mount.path, seconds)
        if fault and not check_mode:
            _replace(mount, present, recorded, seconds)
        return [f"Mount {mount.src} at {mount.path} anew: {fault}."] if fault else []
    except NoAnswerError:
        raise RoostError(
            f"{mount.path}: expected an answer from {mount.src} within {seconds:g} s, found none. Check that its "
            "server is up, and that no firewall is in the way. For a slow server, raise runtime_mount_timeout."
        ) from None


def _present(path: str, seconds: float) -> Mount | None:
    table = tables.mounted(MOUNTINFO.read_text("utf-8", "surrogateescape"))
    if any(entry.fstype == "autofs" and f"{path}/".startswith(f"{entry.path}/") for entry in table):
        raise RoostError(f"{path}: expected a plain folder, found one of the automounter. Take it out of roost_mounts.")
    by_path = {entry.path: entry for entry in table}
    return by_path.get(path) or by_path.get(run_within(seconds, "realpath", "-m", path).stdout.rstrip("\n"))


def _difference(mount: Mount, present: Mount, recorded: Mount | None, seconds: float) -> str:
    if recorded not in (None, mount):
        return "its settings have changed"
    if mount.is_bind:
        if len(set(run_within(seconds, "stat", "-Lc", "%d:%i", mount.src, mount.path).stdout.split())) != 1:
            return "another folder is mounted there"
    elif mount.is_nfs and posixpath.normpath(present.src) != posixpath.normpath(mount.src):
        return f"{present.src} is mounted there"
    if ("ro" in mount.options) != ("ro" in present.options):
        return "it is read-only" if "ro" in present.options else "it is writable"
    return ""


def _server_fault(path: str, seconds: float) -> str:
    """statfs always asks the server, while stat and reading are answered from the cache."""
    return run_within(seconds, "stat", "--file-system", path).stderr.rpartition(": ")[2].lower()


def _check_hides_nothing(mount: Mount, seconds: float) -> None:
    first = run_within(seconds, "find", "-H", mount.path, "-mindepth", "1", "!", "-type", "d", "-print", "-quit")
    if first.stdout and mount.src != mount.path:
        raise RoostError(
            f"{mount.path}: expected an empty folder to mount {mount.src} on, found {first.stdout.strip()}, which the "
            "mount would hide. Move the files away, or set runtime_mount_mounts: [] for a host with its own copy."
        )


def _replace(mount: Mount, present: Mount, recorded: Mount | None, seconds: float) -> None:
    # Lazily, so that running jobs keep their open files. The other two options keep it from asking the server.
    done = run_within(seconds, "umount", "--lazy", "--no-canonicalize", "--internal-only", present.path)
    if done.returncode:
        raise RoostError(f"Could not unmount {present.path}: {done.stderr}")
    try:
        _attach(mount, seconds)
    except (RoostError, NoAnswerError):
        # A mistyped source must not cost a worker the share that it had.
        if previous := recorded or (present if present.is_nfs else None):
            with suppress(RoostError, NoAnswerError):
                _attach(previous, seconds)
        raise


def _attach(mount: Mount, seconds: float) -> None:
    # bg and nofail are for booting. Here they would hide a failure.
    options = [word for word in mount.options if word not in ("bg", "nofail")] + ["retry=0"] * mount.is_nfs
    with umask(0o022):
        done = run_within(seconds, "mkdir", "-p", mount.path)
    if not done.returncode:
        done = run_within(seconds, "mount", "-t", mount.fstype, "-o", ",".join(options), mount.src, mount.path)
    if done.returncode:
        raise RoostError(
            f"Could not mount {mount.src} at {mount.path}: {done.stderr}\nCheck the entry in roost_mounts, that its "
            "server is up, and that it exports the folder to this host's address (runtime_export_clients)."
        )
