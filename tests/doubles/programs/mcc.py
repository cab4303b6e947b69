"""bin/mcc, which the function `mcc` also calls. It makes standalone executables, and nothing else."""

import glob
import os
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

from common import FACTS, die, log, octave, planted
from dependencies import Analysis, code, octave_only, resolve
from outputs import write_app

TERMINATED = "Error while determining required deployable files. Compilation terminated."
STARTUP_WARNING = (
    "Your deployed application may fail because file or folder paths not present in the deployed environment may be "
    'included in your MATLAB startup file. Use the MATLAB function "isdeployed" in your MATLAB startup file to '
    "determine the appropriate execution environment when including file and folder paths, and recompile your "
    "application."
)


def warn(text):
    """Where its output is no terminal, MATLAB wraps a warning, and marks its ends with a bracket and a backspace."""
    lines = textwrap.wrap(f"Warning: {text}", 78, break_long_words=False, break_on_hyphens=False)
    print("[\b" + "\n".join(lines) + "\n]\b ")


def preferences():
    """mcc packages the cluster profiles of the account that runs it."""
    default = Path(os.environ.get("HOME", "/nonexistent"), ".matlab", FACTS["release"])
    return list(Path(os.environ.get("MATLAB_PREFDIR") or default).glob("parallel.mlsettings"))


def parse(words):
    options = defaultdict(list)
    for word in words:
        if word in ("-a", "-d", "-o", "-I", "-p", "-R"):
            options[word].append(next(words, None) or die(f"Error: The option {word} requires an argument.", 1))
        elif not word.startswith("-"):
            options["files"].append(word)
        elif word[1:] and set(word[1:]) <= set("mvnCXN"):
            options["switches"] += word[1:]
        else:
            die(f"Error: Unrecognized option: {word}.", 1)
    if "m" not in options["switches"] or not options["files"]:
        die("Error: this double needs -m and a file.", 1)
    return options


def check_out():
    if planted("compiler_busy", use_one=True):
        log("compiler_refused")
        die("Error: Could not check out a Compiler License.", 1)
    log("compiler")
    if "DOUBLE_ADDED_PATH" not in os.environ:
        log("lingering")


def absolute(path):
    return Path(os.path.abspath(path))


def locate(name, folders):
    places = (absolute(Path(folder, name.removesuffix(".m") + ".m")) for folder in folders)
    found = next(filter(Path.is_file, places), None)
    return found or die(f"Could not find the MATLAB file '{name}' on the MATLAB path.", 1)


def added(pattern, folders):
    """A folder brings all below it, and a wildcard only files."""
    if os.path.isdir(pattern):
        return sorted(filter(Path.is_file, absolute(pattern).rglob("*")))
    if "*" in pattern:
        found = sorted(filter(os.path.isfile, glob.glob(pattern)))
    else:
        found = [Path(folder, pattern) for folder in folders if Path(folder, pattern).is_file()][:1]
    return list(map(absolute, found)) or die(f"Error: Could not find the file '{pattern}' that -a names.", 1)


def check_syntax(files):
    sources = [path for path in files if path.suffix == ".m"]
    for path in sources:
        if found := octave_only(path):
            die(f"{TERMINATED}\n{path}: {found[0]!r} is not MATLAB's language.", 1)
    command, environment = octave("for file = strsplit(getenv('FILES'), newline), __parse_file__(file{1}); end")
    environment["FILES"] = "\n".join(str(path) for path in sources if not code(path).lstrip().startswith("classdef"))
    parsed = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if parsed.returncode:
        die(f"{TERMINATED}\n{parsed.stderr}", 1)


def main():
    options = parse(iter(sys.argv[1:]))
    check_out()
    output = absolute([".", *options["-d"]][-1])
    if not (output.is_dir() and os.access(output, os.W_OK)):
        die(f"Error: The output folder '{output}' does not exist, or is not writable.", 1)

    on_path = [folder for folder in os.environ.get("DOUBLE_ADDED_PATH", "").split(":") if folder]
    folders = list(map(absolute, [".", *options["-I"], *options["-p"], *on_path]))
    named = [locate(name, folders) for name in options["files"]]
    startup = resolve("startup", folders)
    analysis = Analysis([*folders, named[0].parent], with_data="X" not in options["switches"])
    for path in [*named, *startup, *(path for pattern in options["-a"] for path in added(pattern, folders))]:
        analysis.add(path)
    check_syntax(analysis.files)
    for path, name in analysis.undeployable:
        warn(f'In "{path}", "{name}" is excluded from packaging for the MATLAB Runtime environment.')
    if any(re.search(r"\b(addpath|cd)\b", code(path)) for path in startup):
        warn(STARTUP_WARNING)
    analysis.files += preferences()

    write_app(
        output,
        [named[0].stem, *options["-o"]][-1],
        analysis,
        apart="C" in options["switches"],
        numeric="n" in options["switches"],
        startup=bool(startup),
        runtime_options=[option for group in options["-R"] for option in group.split(",")],
    )


main()
