"""How MathWorks names things, by release. Releases such as R2025b sort as text."""

from __future__ import annotations

PATTERN = r"R20[0-9]{2}[ab]"
OLDEST = "R2016a"
FIRST_WITH_UPDATES = "R2019a"

# R2016b is 9.1, and so on until R2023a. Later versions are the year and its half: R2023b is 23.2.
_NUMBERED = {"R2016a": "9.0.1", **{f"R{2016 + n // 2}{'ab'[n % 2]}": f"9.{n}" for n in range(1, 15)}}


def version(release: str) -> str:
    return _NUMBERED.get(release) or f"{release[3:5]}.{1 if release[5] == 'a' else 2}"


def of_version(number: str) -> str | None:
    later = f"R20{number[:2]}{'a' if number.endswith('.1') else 'b'}"
    candidates = [*_NUMBERED, *([later] if number[:2].isdigit() and later > max(_NUMBERED) else [])]
    return next((release for release in candidates if version(release) == number), None)


def directory(release: str) -> str:
    """The folder that the installer makes in its destination."""
    return release if release >= "R2022b" else "v" + version(release).replace(".", "")


def download_path(release: str, update: int) -> str:
    """Where the Linux installer lies, below MathWorks' address or a mirror's."""
    if release < FIRST_WITH_UPDATES:
        return f"{release}/deployment_files/{release}/installers/glnxa64/MCR_{release}_glnxa64_installer.zip"
    name = f"MATLAB_Runtime_{release}{f'_Update_{update}' if update else ''}_glnxa64.zip"
    return f"{release}/Release/{update}/deployment_files/installer/complete/glnxa64/{name}"


def title(release: str | None, update: int | None) -> str:
    return f"{release or 'an unknown release'}{f' Update {update}' if update else ''}"
