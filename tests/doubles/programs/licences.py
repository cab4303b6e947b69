"""Whether MATLAB gets its licence, and the words of a refusal."""

import fcntl
import os
from pathlib import Path

from common import FACTS, HERE, planted

RELEASE = FACTS["release"]
# By code: the minor code, and the reason. Of those from R2025a on, only code 2 has been seen whole.
_REASONS = {
    1: (359, "The license file cannot be found."),
    2: (2, "Contact your system administrator to get a new license file and activate your license on this machine."),
    4: (132, "Maximum number of users for MATLAB reached."),
    10: (32, "Your license for MATLAB has expired."),
    15: (570, "MATLAB is unable to connect to the license server."),
}
_BEFORE_R2025A = """\
License checkout failed.
License Manager Error -{code}
{reason}

Troubleshoot this issue by visiting:
https://www.mathworks.com/support/lme/{code}

Diagnostic Information:
Feature: MATLAB
License path: {path}
Licensing error: -{code},{minor}."""
_FROM_R2025A = """\
MathWorks Licensing Error {code}
A licensing error occurred while trying to use MATLAB.
{reason}
For help with this issue, see this support article:
https://www.mathworks.com/support/lme/{code}
Details for Support
Feature: MATLAB
License: {path}
Error Code: -{code}.{minor}"""


def refusal():
    """What MATLAB prints in place of starting, or None."""
    own = Path(os.environ.get("HOME", "/nonexistent"), f".matlab/{RELEASE}_licenses")
    code = _code(own)
    if not code:
        return None
    minor, reason = _REASONS[code]
    path = f"{own}:{HERE.parent}/licenses/license_host_40414243_{RELEASE}.lic"
    form = _FROM_R2025A if RELEASE >= "R2025a" else _BEFORE_R2025A
    return form.format(code=code, minor=minor, reason=reason, path=path)


def _code(own):
    if planted("named_user") and not any(own.glob("*.lic")):
        return 1
    if planted("unreachable", use_one=True):
        return 15
    if planted("busy", use_one=True) or (planted("seats") is not None and not _take_seat(planted("seats"))):
        return 4
    return planted("licence_error")


def _take_seat(seats):
    """A seat is a lock on one byte, which Octave inherits and holds until it ends."""
    descriptor = os.open(HERE / "seats", os.O_RDWR)
    os.set_inheritable(descriptor, True)
    for seat in range(seats):
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, seat)
        except OSError:
            continue
        return True
    return False
