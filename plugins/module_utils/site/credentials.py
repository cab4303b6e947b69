"""A pool's signing key, and the token with which this host's daemons prove that they belong to it."""

import base64
import json
import os
import stat
from itertools import cycle
from pathlib import Path

from ..commands import run
from ..disk import write_file

_MASK = b"\xde\xad\xbe\xef"  # HTCondor's own obfuscation of a stored key
_PRIVATE = 0o600


def ensure_credentials(secret: str, manager: str, *, dry_run: bool) -> list[str]:
    """Return what was done, in words that hold neither the key nor the token."""
    key, token = _setting("SEC_TOKEN_POOL_SIGNING_KEY_FILE"), _setting("SEC_TOKEN_SYSTEM_DIRECTORY") / "roost"
    identity = f"condor@{manager}"
    stored = bytes(byte ^ mask for byte, mask in zip(secret.encode(), cycle(_MASK)))
    new_key = not _is_private(key) or key.read_bytes() != stored
    new_token = new_key or not _is_current(token, key, identity)
    if new_key and not dry_run:
        key.parent.mkdir(mode=0o700, exist_ok=True)
        write_file(key, stored, _PRIVATE)
    if new_token and not dry_run:
        token.parent.mkdir(mode=0o700, exist_ok=True)
        write_file(token, run("condor_token_create", "-identity", identity, purpose="make this host's token"), _PRIVATE)
    return [f"Store the pool's key in {key}"] * new_key + [f"Make the token of {identity} in {token}"] * new_token


def _setting(name: str) -> Path:
    return Path(run("condor_config_val", name, purpose=f"read HTCondor's setting {name}").strip())


def _is_private(path: Path) -> bool:
    """HTCondor ignores a key or a token that is anything else."""
    return path.exists() and (path.stat().st_uid, stat.S_IMODE(path.stat().st_mode)) == (os.getuid(), _PRIVATE)


def _is_current(token: Path, key: Path, identity: str) -> bool:
    """A token that is older than the key was left by a run that was cut short."""
    if not _is_private(token) or token.stat().st_mtime_ns < key.stat().st_mtime_ns:
        return False
    try:
        return bool(json.loads(base64.urlsafe_b64decode(token.read_bytes().split(b".")[1] + b"=="))["sub"] == identity)
    except (LookupError, ValueError):
        return False
