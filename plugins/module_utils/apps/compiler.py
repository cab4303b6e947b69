"""The build host's part in compiling: finding MATLAB, and having it run mcc."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..commands import start
from ..errors import RoostError, time_text
from ..model.messages import recognise
from ..store.manifest import File
from ..walking import names_in
from . import installations, matlab, mcc_reports
from .build_cache import EXECUTABLE
from .builds import pack
from .compile_bundle import SOURCES, Instructions
from .compiled import read_compiled
from .dispatcher import MAIN
from .installations import Installation

_LONGEST_BUILD = 4 * 3600  # seconds


class NoLicenceError(RoostError):
    """It may be free later. The message has only MATLAB's code and reason, since the rest describes the licence."""


def find_matlabs(named: Sequence[str], likely: Sequence[str]) -> list[Installation]:
    """Every root that is named must be able to compile. With none named: those of `likely` and PATH that can."""
    if named:
        return [_checked(Path(root)) for root in named]
    on_path = [Path(program).resolve().parents[1] for program in filter(None, [shutil.which("matlab")])]
    found = []
    for root in dict.fromkeys([*map(Path, likely), *on_path]):
        with suppress(RoostError):
            found.append(_checked(root))
    return found


def compile_unpacked(folder: Path, instructions: Instructions, archive: Path) -> list[str]:
    """Compile the bundle that is unpacked in `folder` into an archive for jobs. Return what the user should know."""
    for toolbox in instructions.toolboxes:
        if not os.path.isdir(toolbox):
            raise RoostError(f"{instructions.where}.path: found no folder at {toolbox} on the build host.")
    output = folder / "output"
    output.mkdir()
    status, printed = _run_mcc(folder, output, instructions)
    printed = mcc_reports.cleaned(printed, folder / SOURCES)
    if status or not (output / EXECUTABLE).is_file():
        if (known := recognise(printed)) and known.is_invalid_licence:
            raise RoostError(
                f"{instructions.where}: expected a licence for {instructions.matlab} on the build host, found: "
                f"{known.detail.rstrip('.')}. Waiting does not help. Renew or activate it for the account that "
                "compiles, or set roost_build_matlab to another MATLAB."
            )
        if known and known.cause == "license":
            raise NoLicenceError(known.detail)
        raise RoostError(
            f"{instructions.where}: expected an executable from mcc, found none, and MATLAB exited with {status}. "
            f"Mend the app's code or its mcc_options. MATLAB printed:\n{mcc_reports.last_lines(printed)}"
        )
    read_compiled(output / EXECUTABLE)
    files = {path.name: File("", path) for path in output.glob(f"{EXECUTABLE}*") if path.is_file()}
    # A task that starts among the sources finds their folders and data there. The code is in the executable.
    names = list(names_in(folder / SOURCES, litter=())) if instructions.has_workdir else []
    data = {name: File("", folder / SOURCES / name) for name in names if not name.endswith(("/", ".m"))}
    pack({**data, **files}, archive, (name for name in names if name.endswith("/")))
    return [mcc_reports.cleaned(line, folder / SOURCES) for line in mcc_reports.findings(output, printed)]


def _checked(root: Path) -> Installation:
    where = "roost_build_matlab"
    installed = installations.inspect(root)
    if missing := [*installed.lacks_as_matlab, *["bin/mcc"] * (not os.path.exists(root / "bin/mcc"))]:
        complaint = installations.complaint(installed, missing)
        raise RoostError(f"{where}: expected MATLAB with MATLAB Compiler, but {complaint}")
    matlab.check_batch(installed, where)
    return installed


def _run_mcc(folder: Path, output: Path, instructions: Instructions) -> tuple[int, str]:
    """Called inside MATLAB, mcc gives its licence back at once. From a shell it would keep it for half an hour."""
    sources = str(folder / SOURCES)
    arguments = ["-m", MAIN, "-o", EXECUTABLE, "-d", str(output), "-a", sources, *instructions.options]
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    # mcc packages the account's cluster profiles. MATLAB runs the first startup.m, and looks in its own folder first.
    (folder / "preferences").mkdir()
    environment["MATLAB_PREFDIR"] = str(folder / "preferences")
    (folder / "startup.m").write_text("% Hides the build account's own.\n")
    environment |= {f"ROOST_MCC_{number}": word for number, word in enumerate(arguments, 1)}
    environment |= {
        "ROOST_MCC_COUNT": str(len(arguments)),
        "ROOST_APP": sources,
        "ROOST_PATH": instructions.search_path,
        "ROOST_BUILD": instructions.build,
        "ROOST_BUILD_FOLDER": f"{sources}/{instructions.build_folder}",
    }

    log = folder / "matlab.log"
    command = matlab.batch(Path(instructions.matlab), "roost_compile")
    with start(command, folder, environment, log) as process:
        try:
            status = process.wait(_LONGEST_BUILD)
        except subprocess.TimeoutExpired as error:
            raise RoostError(
                f"{instructions.where}: MATLAB had not compiled it after {time_text(_LONGEST_BUILD)}. "
                f"Check that `{command[0]} -batch ver` ends on the build host."
            ) from error
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    return status, log.read_text("utf-8", errors="replace")
