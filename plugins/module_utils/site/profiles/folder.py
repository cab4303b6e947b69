"""The folder from which a site's users get their profiles."""

from __future__ import annotations

import glob
import io
import json
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ...apps.matlab import batch
from ...commands import account_name, run
from ...disk import holds, text_if_any, write_file
from ...errors import RoostError, listing
from . import settings
from .plugin import Files, digest_of, hooked

PLUGIN_ARCHIVE = ".plugin.tar.gz"
_WRITTEN, _VALIDATED = ".written.json", ".validated"
_FOR_USERS = ("configCluster.m", "roostPoolReport.m", "roostValidateProfile.m")
_FOR_THE_PLUGIN = ("getCommonSubmitArgs.m", "siteProperty.m")
_VALIDATION_SECONDS = 600


def contents(site: settings.Site, folder: Path, plugin: Files, code: Mapping[str, str]) -> Files:
    scripts = hooked(plugin, {name: code[name].encode() for name in _FOR_THE_PLUGIN})
    shared = {name: code[name].encode() for name in _FOR_USERS}
    shared |= {f"plugin/{name}": script for name, script in scripts.items()}
    return {
        **shared,
        "profiles.json": settings.on_the_cluster(site),
        "cluster.conf": settings.discovery_file(site, folder),
        "desktop.zip": _zipped({**shared, "profiles.json": settings.on_a_desktop(site)}),
    }


def ensure_written(folder: Path, files: Files, *, dry_run: bool) -> list[str]:
    """Of what else is in the folder, only files that an earlier run wrote are deleted."""
    note = folder / _WRITTEN
    earlier = json.loads(text_if_any(note) or "[]")
    outdated = [name for name, data in files.items() if not holds(folder / name, data)]
    gone = [name for name in earlier if name not in files and (folder / name).exists()]
    if (outdated or gone) and not dry_run:
        for name in gone:
            (folder / name).unlink()
        write_file(note, json.dumps(sorted(files)))
        for name in outdated:
            write_file(folder / name, files[name], 0o777 if name.endswith(".sh") else 0o666)
    done = {"Write": outdated, "Delete": gone}
    return [f"{verb} {listing(names, 6)} in {folder}" for verb, names in done.items() if names]


def installed_matlab(root: str) -> Path | None:
    """The newest on this host, if the root leaves the release open."""
    found = glob.glob(glob.escape(f"{root}/bin/matlab").replace("{release}", "R20[0-9][0-9][ab]"))
    return Path(max(found)).parents[1] if found else None


def ensure_validated(folder: Path, files: Files, matlab_root: Path, *, dry_run: bool) -> list[str]:
    """It is done with preferences of its own, so that the account's profiles stay as they are."""
    identity, note = digest_of(files)[:16], folder / _VALIDATED
    if text_if_any(note) == identity:
        return []
    if not dry_run:
        statement = f"addpath(getenv('ROOST_PROFILES')); roostValidateProfile({_VALIDATION_SECONDS});"
        with tempfile.TemporaryDirectory() as preferences:
            env = {"MATLAB_PREFDIR": preferences, "ROOST_PROFILES": str(folder), "USER": account_name()}
            try:
                run(*batch(matlab_root, statement), purpose="validate the profile", env=env)
            except RoostError as error:
                raise RoostError(
                    f"{error}\nMend the profile's settings, or set cluster_profile_validate: false."
                ) from error
        write_file(note, identity)
    return [f"Validate the profile with a trial job, in {matlab_root}"]


def _zipped(files: Files) -> bytes:
    """With no dates, so that equal files give equal bytes."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name.endswith(".sh") else 0o100644) << 16
            archive.writestr(member, data)
    return stream.getvalue()
