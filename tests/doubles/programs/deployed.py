"""What a compiled executable becomes: find its Runtime, fill the cache, and run the main function."""

import fcntl
import itertools
import json
import os
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from common import HERE, become_octave, die

NO_CACHE = "Could not access the MATLAB Runtime component cache. Details: fl:filesystem:"
RUNTIME_OPTIONS = ("-singleCompThread", "-nodisplay", "-nojvm")


def check_runtime(version):
    library = f"libmwmclmcrrt.so.{version}"
    if not any(Path(folder, library).is_file() for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":")):
        die(f"Error: Could not find version {version} of the MATLAB Runtime.\nAttempting to load {library}.", 127)
    if (HERE / "partial").exists():  # only these words are known, and not the status
        die("The installed MATLAB Runtime is not compatible", 255)


def cache_folder(release):
    given = os.environ.get("MCR_CACHE_ROOT")
    base = Path(given or os.environ.get("HOME", "/nonexistent"))
    if not base.is_dir():
        die(NO_CACHE + ("NotDirectoryError" if base.exists() else "PathNotFound"), 255)
    return base.absolute() / ("" if given else ".MathWorks/MatlabRuntimeCache") / release


def extract(archive, cache, name, uuid):
    """An entry that is there is trusted, so a damaged one stays damaged."""
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / ".deploy_lock").open("a") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            entries = (cache / f"{name}{number}" for number in itertools.count())
            entry = next(entry for entry in entries if not entry.exists() or (entry / uuid).exists())
            if not entry.exists():
                for member in archive.infolist():
                    if member.filename.startswith("fsroot/"):
                        member.filename = member.filename.removeprefix("fsroot/")
                        Path(archive.extract(member, entry)).chmod(member.external_attr >> 16 & 0o777)
                (entry / uuid).touch()
            return entry
    except OSError as error:
        return die(f"Error in extracting CTF file to '{cache}'. Details: 'Could not create file: {error}'", 255)


def own_arguments(words):
    for word in words:
        if word == "-mcruserdata":
            next(words, None)
        else:
            yield word


def main(executable, *words):
    apart = f"{executable}.ctf"
    with zipfile.ZipFile(executable if zipfile.is_zipfile(executable) else apart) as archive:
        manifest = ElementTree.fromstring(archive.read(".META/manifest.xml"))
        build = json.loads(archive.read(".META/double.json"))
        check_runtime(build["version"])
        entry = extract(archive, cache_folder(build["release"]), manifest.get("component-name"), manifest.get("uuid"))
    for option in build["runtime_options"]:
        if option not in RUNTIME_OPTIONS:
            print(f"Warning: Unrecognized command line option: {option.lstrip('-')}.")
    arguments = list(own_arguments(iter(words)))
    become_octave(
        "deployed",
        [entry / folder.get("path") for folder in manifest.iter("directory")],
        single_thread="-singleCompThread" in build["runtime_options"],
        ctfroot=entry,
        main=manifest.findtext("function/name"),
        startup="yes" if build["startup"] else "",
        numeric="yes" if build["numeric"] else "",
        count=len(arguments),
        **{f"argument_{number}": word for number, word in enumerate(arguments, 1)},
    )


main(*sys.argv[1:])
