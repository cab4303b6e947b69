"""The program in the installer's zip. It takes only the answers that are known to work for its release."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

ARCHIVES = Path(__file__).resolve().parents[2] / "archives"
FACTS = json.loads((ARCHIVES / "facts.json").read_bytes())
FLAGS = {flag.removeprefix("-"): sys.argv[2 * n + 2] for n, flag in enumerate(sys.argv[1:-1:2])}


def end(*lines, status=0):
    """A refusal exits 0 too, and says why only in the log."""
    if "outputFile" in FLAGS:
        Path(FLAGS["outputFile"]).write_text("".join(f"{line}\n" for line in lines))
    sys.exit(status)


def refuse(why):
    end(why, "Exiting with status -2", "End - Unsuccessful")


def read_answers():
    recent = FACTS["release"] >= "R2024a"
    answers = dict(FLAGS)
    if "inputFile" in FLAGS:
        from_file = dict(line.split("=", 1) for line in Path(FLAGS["inputFile"]).read_text().splitlines())
        if recent and "mode" in from_file:
            refuse("Unknown key in the input file: mode")
        answers.update(from_file)
    if unknown := set(answers) - {"inputFile", "outputFile", "tmpdir", "mode", "agreeToLicense", "destinationFolder"}:
        refuse(f"Unknown options: {unknown}")
    if answers.get("agreeToLicense") not in (["yes"] if recent else ["yes", "Yes"]):
        refuse("The licence was not agreed to")
    if "DISPLAY" in os.environ or not (recent or answers.get("mode") == "silent"):
        refuse("The installer would have opened a window")
    if not answers.get("destinationFolder", "").startswith("/"):
        refuse("This double never installs in the default folder, or a relative one")
    return answers


def install(destination, fault):
    tree = destination / FACTS["directory"]
    try:
        tree.mkdir(parents=True, exist_ok=True)
    except OSError:
        refuse(f"Error: Unable to write to {tree}")
    subprocess.run(["tar", "--no-same-owner", "-xf", ARCHIVES / "tree.tar", "-C", tree], check=True)
    if fault in ("half", "hang"):
        shutil.rmtree(tree / "runtime")
    if fault == "hang":
        (destination / "installer.pid").write_text(str(os.getpid()))
        time.sleep(300)
    if fault == "private":
        subprocess.run(["chmod", "-R", "go=", destination], check=True)
    if fault == "unsuccessful":
        refuse(f"Error: Unable to write to {tree}/toolbox")


destination_folder = Path(read_answers()["destinationFolder"])
if FACTS["fault"] != "nothing":
    install(destination_folder, FACTS["fault"])
end(status=int(FACTS["fault"] == "crash"))
