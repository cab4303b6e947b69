"""The end of a job's logs, which `worker/job/reporting.sh` puts in its ClassAd, since a held job delivers nothing.

Everyone may read a ClassAd, so the text is encrypted with a key of the batch's own. A file sent with `condor_chirp put`
would need WantIOProxy, which lets the worker read and write on the submit host as the job's owner.
"""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...commands import capture
from ...disk import write_file
from ...model.jobs import REPORT_SUFFIX

KEY_NAME = "report.key"
_LOGS = {"stdout": "ChirpRoost_stdout", "stderr": "ChirpRoost_stderr"}
ATTRIBUTES = ["Iwd", "ProcId", *_LOGS.values()]
_DECRYPT = ["openssl", "enc", "-d", "-aes-256-cbc", "-pbkdf2", "-iter", "1", "-a", "-A", "-pass", f"file:{KEY_NAME}"]


def make_key(batch_folder: Path) -> None:
    write_file(batch_folder / KEY_NAME, f"{secrets.token_hex()}\n", mode=0o600)


def keep_report(ad: Mapping[str, Any]) -> None:
    """Write it to the file in which a job that sees its batch's folder keeps it."""
    folder = Path(ad["Iwd"])
    with suppress(OSError):  # a job's removal must not depend on it
        done = {log: capture(*_DECRYPT, text=f"{ad.get(name)}\n", cwd=folder) for log, name in _LOGS.items()}
        logs = [f"==> {log} <==\n" + ("" if each.returncode else each.stdout) for log, each in done.items()]
        write_file(folder / f"{ad['ProcId']}{REPORT_SUFFIX}", "\n".join(logs), mode=0o600)
