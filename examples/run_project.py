"""Drive Roost from Python: start a run, follow its progress, and read its summary."""

from __future__ import annotations

import argparse
import os
import re
import sys
import tempfile
from typing import Any

import ansible_runner

PROGRESS = re.compile(r"^[\w.-]+: [\d,]+ of [\d,]+ verified.*", re.MULTILINE)


def follow(event: dict[str, Any]) -> bool:
    """Called with each event, as it happens."""
    if event["event"] == "playbook_on_play_start":
        print("stage:", event["event_data"]["play"], flush=True)
    elif event["event"] in ("runner_on_failed", "runner_on_unreachable", "error"):
        print(event["stdout"], file=sys.stderr)
    elif event["event"] == "verbose":
        for line in PROGRESS.findall(event["stdout"]):
            print("progress:", line.strip(), flush=True)
    return event["event"] == "playbook_on_stats"  # only this one need be kept


def main(inventory: str, project: str) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        thread, runner = ansible_runner.run_async(
            private_data_dir=scratch,
            project_dir=os.getcwd(),
            playbook="roost.matlab.site",
            inventory=os.path.abspath(inventory),
            extravars={"roost_project": {"__ansible_unsafe": os.path.abspath(project)}},  # text, never a template
            event_handler=follow,
            quiet=True,
        )
        thread.join()
        published = next((event["event_data"]["artifact_data"] for event in runner.events), {})

    for name, campaign in published.get("roost_run_summary", {}).get("campaigns", {}).items():
        print(f"summary: {name} has {campaign['verified']} of {campaign['tasks']} in {campaign['results_dir']}")
        for problem in campaign["problems"]:
            print(f"problem: {problem['cause']} in {problem['labels']}. {problem['remedy']}")
    return int(runner.rc)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inventory")
    parser.add_argument("project", help="the folder that holds roost.yml")
    sys.exit(main(**vars(parser.parse_args())))
