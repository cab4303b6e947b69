"""The end of a job's logs, which `worker/job/reporting.sh` puts in its ClassAd, since a held job delivers nothing.

Everyone may read a ClassAd, so the text is encrypted with a key of the batch's own. A file sent with `condor_chirp put`
would need WantIOProxy, which lets the worker read and write on the submit host as the job's owner.
"""

from __future__ import annotations

import secrets
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...disk import write_text
from ...model.jobs import REPORT_SUFFIX

KEY_NAME = "report.key"
_LOGS = {"stdout": "ChirpRoost_stdout", "stderr": "ChirpRoost_stderr"}
ATTRIBUTES = ["Iwd", "ProcId", *_LOGS.values()]
_DECRYPT = ["openssl", "enc", "-d", "-aes-256-cbc", "-pbkdf2", "-iter", "1", "-a", "-A", "-pass", f"file:{KEY_NAME}"]


def make_key(batch_folder: Path) -> None:
    write_text(batch_folder / KEY_NAME, f"{secrets.token_hex()}\n", mode=0o600)


def keep_report(ad: Mapping[str, Any]) -> None:
    """Write it to the file in which a job that sees its batch's folder keeps it."""
    folder = Path(ad["Iwd"])
    with suppress(OSError):  # a job's removal must not depend on it
        logs = [f"==> {log} <==\n{_decrypted(ad.get(name), folder)}" for log, name in _LOGS.items()]
        write_text(folder / f"{ad['ProcId']}{REPORT_SUFFIX}", "\n".join(logs), mode=0o600)


def _decrypted(text: object, folder: Path) -> str:
    done = subprocess.run(_DECRYPT, input=f"{text}\n", cwd=folder, capture_output=True, errors="replace", check=False)
    return "" if done.returncode else done.stdout
