"""Roost's own policy module, which lets jobs read and run what is on NFS, and nothing more."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from ...commands import NoAnswerError, run_within
from ...errors import RoostError

NAME = "roost_runtime"
JOB_DOMAIN = "condor_startd_t"
_SECONDS = 10
_ON_NFS = {
    "filesystem": "getattr",
    "dir": "getattr open read search",
    "lnk_file": "getattr read",
    "file": "execute execute_no_trans getattr ioctl map open read",
}


def module_text(passed: Iterable[str]) -> str:
    """In CIL. `passed` are the types of the folders above the shares. Where HTCondor has no domains, it is inert."""
    rules = [f"(allow {JOB_DOMAIN} nfs_t ({kind} ({rights})))" for kind, rights in _ON_NFS.items()]
    rules += [f"(allow {JOB_DOMAIN} {label} (dir (getattr search)))" for label in sorted(set(passed) - {"nfs_t"})]
    return "\n    ".join([f"(optional {NAME}", *rules]) + ")\n"


def types_above(paths: Iterable[str]) -> set[str]:
    """Of the folders that a job passes on its way to these paths, with and without following links."""
    try:
        given = list(paths)
        real = run_within(_SECONDS, "realpath", "-m", *given).stdout.splitlines()
        folders = sorted({str(parent) for path in given + real for parent in PurePosixPath(path).parents})
        contexts = run_within(_SECONDS, "stat", "--dereference", "--format=%C", *folders).stdout.split()
    except NoAnswerError:
        raise RoostError(
            f"selinux_runtime_paths: expected an answer within {_SECONDS} s, found none. Check the shares' servers."
        ) from None
    return {context.split(":")[2] for context in contexts if context.count(":") >= 2}
