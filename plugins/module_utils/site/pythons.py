"""Making Python and conda environments as an ordinary user, from any Python since 3.9."""

from __future__ import annotations

import importlib.util
import sys
import tempfile
from pathlib import Path

from ..commands import run
from . import debs

# Versions for which every supported series of HTCondor has a wheel, and which ansible-core accepts.
_USABLE_PYTHONS = ((3, 11), (3, 12), (3, 13))
_FETCHED_PYTHON = "python=3.12"

# Runs in a throwaway environment, since py-rattler is needed only here.
_CONDA_INSTALL = """\
import asyncio, os, sys
import rattler

async def install(prefix, cache, channel, *specs):
    gateway = rattler.Gateway(cache_dir=os.path.join(cache, "index"))
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve([channel], specs, gateway=gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=os.path.join(cache, "packages"), show_progress=False)

try:
    asyncio.run(install(*sys.argv[1:]))
except Exception as error:
    sys.exit(str(error))
os._exit(0)  # rattler's threads can outlive an orderly shutdown, and crash it
"""


def make_environment(folder: Path, requirements: list[str], channel: str) -> None:
    """Fill an empty folder with Python 3.11 or later, and with what pip makes of `requirements`."""
    if sys.version_info[:2] in _USABLE_PYTHONS:
        _make_venv(folder)
    else:
        make_conda_environment(folder, [_FETCHED_PYTHON, "pip"], channel)
    pip_install(folder, requirements)


def make_conda_environment(folder: Path, specs: list[str], channel: str) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".conda-") as scratch:
        helper = Path(scratch, "venv")
        _make_venv(helper)
        pip_install(helper, ["py-rattler>=0.25,<1"])
        command: list[str | Path] = [helper / "bin/python", "-I", "-c", _CONDA_INSTALL]
        run(*command, folder, scratch, channel, *specs, purpose=f"install {specs[0]} from roost_conda_channel")


def pip_install(environment: Path, requirements: list[str], pip: Path | None = None) -> None:
    command: list[str | Path] = [environment / "bin/python", "-I", *([pip] if pip else ["-m", "pip"])]
    options = ["--quiet", "--no-cache-dir", "--disable-pip-version-check", "--only-binary=:all:"]
    run(*command, "install", *options, *requirements, purpose=f"install {' '.join(requirements)} with pip")


def _make_venv(folder: Path) -> None:
    purpose = f"make a Python environment in {folder}"
    if importlib.util.find_spec("ensurepip"):
        run(sys.executable, "-m", "venv", folder, purpose=purpose)
        return
    # Debian and Ubuntu keep pip's wheel in a package that a new machine lacks, and that only root could install.
    run(sys.executable, "-m", "venv", "--without-pip", folder, purpose=purpose)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        debs.unpack(["python3-pip-whl"], Path(scratch))
        wheel = next(Path(scratch).glob("usr/share/python-wheels/pip-*.whl"))
        pip_install(folder, [str(wheel)], pip=wheel / "pip")
