"""Reading what MATLAB Compiler made, without MATLAB: a small program with an ordinary zip appended."""

from __future__ import annotations

import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from ..errors import RoostError
from ..spec import releases
from .installations import parse_version_info

# The manifest lists Linux even in a Windows build, so only the first bytes tell.
_PLATFORMS = {b"\x7fELF": "linux", b"MZ": "windows", b"\xcf\xfa\xed\xfe": "macos", b"\xca\xfe\xba\xbe": "macos"}
_UNCAUGHT = 249  # how a compiled app exits after an error
_RELEASE_INFO = "metadata/mwcorePropertiesReleaseInfo.xml"


@dataclass(frozen=True)
class Compiled:
    release: str
    update: int | None  # None where the build does not say
    platform: str | None = "linux"  # None for a bare .ctf archive
    entry: str | None = None
    arguments: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return releases.title(self.release, self.update)


def read_compiled(path: Path) -> Compiled:
    """The manifest also holds the builder's licence number, so no error quotes it."""
    expected = f"{path}: expected an executable made by MATLAB Compiler"
    try:
        with path.open("rb") as stream:
            start = stream.read(4)
    except OSError as error:
        raise RoostError(f"{expected}, but could not read it: {error.strerror}.") from error
    if start.startswith(b"#!"):
        program = re.fullmatch(r"run_(.+)\.sh", path.name)
        raise RoostError(f"{expected}, found a script." + (f" Name {path.with_name(program[1])}." if program else ""))

    platform = next((name for magic, name in _PLATFORMS.items() if start.startswith(magic)), None)
    apart = path.with_suffix(".ctf")  # where mcc -C puts the archive
    try:
        with zipfile.ZipFile(apart if platform and not zipfile.is_zipfile(path) and apart.exists() else path) as zipped:
            return _describe(zipped, platform)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ElementTree.ParseError) as error:
        raise RoostError(
            f"{expected}, found no whole archive of an app in it. It may be an installer, or a copy that was cut short."
        ) from error


def uncaught_error(status: int, stderr: str) -> tuple[str, str] | None:
    """The message and identifier of the error that ended an app.

    Blank lines part the message, each frame of the stack, its causes and the identifier. The message that is returned
    has its causes and, unless it names its own line, the innermost frame.
    """
    if status != _UNCAUGHT or not stderr.strip():
        return None
    parts = re.split(r"\n\s*\n", stderr.strip())
    identifier = parts.pop() if len(parts) > 1 and re.fullmatch(r"\w+(:[\w-]+)+", parts[-1]) else ""
    first_cause = max((at for at, part in enumerate(parts) if at and part.startswith("Caused by:")), default=len(parts))
    parts, causes, frame = parts[:first_cause], parts[first_cause:], ""
    while len(parts) > 1 and re.match(r"Error in (?!extracting CTF)", parts[-1]):
        frame = parts.pop().partition("\n")[0]
    text = "\n\n".join(parts)
    heads = [head.start() for head in re.finditer(r"^Error using ", text, re.MULTILINE)]
    # An error that the task had caught and printed has frames of its own.
    message = text[heads[-1] :] if heads and "\nError in " not in text[heads[-1] :] else parts[-1]
    has_line = re.match(r"Error using .* \(line \d+\)", message)
    return "\n".join(filter(None, [message, "" if has_line else frame, *causes])), identifier


def packaged_names(path: Path) -> set[str]:
    """The files in an executable's archive, without their folders. A dry run may not have the executable yet."""
    if not zipfile.is_zipfile(path):
        return set()
    with zipfile.ZipFile(path) as zipped:
        return {name.rpartition("/")[2] for name in zipped.namelist() if name.startswith("fsroot/")}


def _describe(zipped: zipfile.ZipFile, platform: str | None) -> Compiled:
    properties = ElementTree.fromstring(zipped.read("metadata/mwcoreProperties.xml"))
    release = re.findall(releases.PATTERN, properties.findtext("{*}matlabRelease", ""))[0]
    record = parse_version_info(zipped.read(_RELEASE_INFO)) if _RELEASE_INFO in zipped.namelist() else None
    update = record.update if record else None

    manifest = ElementTree.fromstring(zipped.read(".META/manifest.xml"))
    mains = {main.get("ref") for main in manifest.iter("main-function")} - {None}
    for function in manifest.iter("function"):
        if function.get("id") in mains:
            arguments = tuple(param.get("name", "") for param in function.iterfind("inputs/param"))
            return Compiled(release, update, platform, function.findtext("name"), arguments)
    return Compiled(release, update, platform)
