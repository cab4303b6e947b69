"""What is handed to sbatch. Settings travel as its arguments, so no script holds a user's text."""

from __future__ import annotations

import math
import shlex
from collections.abc import Sequence
from pathlib import Path

from ...errors import RoostError
from ...spec.resources import Resources
from .queue import DELIVERED, INPUT_FAILED, OUTPUT_FAILED

# Roost finds its jobs and their logs by these, or would wait in sbatch.
_ROOSTS_OWN = ("array", "chdir", "clusters", "error", "open-mode", "output", "parsable", "test-only", "wait", "wrap")
_MOST_RESTARTS = 5

# Does what HTCondor's file transfer does, so that a task works on the node's own disk. Its arguments are the app
# and, for ranks on several nodes, a shared folder to work in instead.
JOB = f"""\
#!/bin/bash
folder=$PWD number=${{SLURM_ARRAY_TASK_ID:-0}}
[[ ! -e $number.tar ]] || exit 0 # it was requeued after it had delivered
export ROOST_WORKER=$SLURMD_NODENAME ROOST_WORKER_VARIABLE=SLURMD_NODENAME
fail() {{ echo "$1: ${{2//$'\\n'/ }}" && exit 1; }}

disk=${{2:-${{SLURM_TMPDIR:-${{TMPDIR:-/tmp}}}}}}
scratch=$(mktemp -d "$disk/roost-XXXXXXXX" 2>&1) || fail '{INPUT_FAILED}' "$scratch"
trap 'cd / && chmod -R u+rwX "$scratch" 2>/dev/null; rm -rf "$scratch"' EXIT
trap 'exit 143' TERM
carried=(job.sh "$1" "$number.sh" "$number.mat")
[[ ! -e $number.in ]] || carried+=("$number.in")
said=$(cp -RL -- "${{carried[@]}}" "$scratch" 2>&1) || fail '{INPUT_FAILED}' "$said"

cd "$scratch" || exit
(trap - INT QUIT && ROOST_BATCH_FOLDER=$folder exec bash job.sh "$number") &
trap 'kill -TERM $! 2>/dev/null' TERM # Slurm may signal this shell alone
trap 'kill -USR1 $! 2>/dev/null' USR1
while kill -0 $! 2>/dev/null; do wait $!; done # a signal ends a wait
trap '' TERM USR1
wait $! || exit
said=$({{ cp "$number.tar" "$folder/$number.part" && mv -T "$folder/$number.part" "$folder/$number.tar"; }} 2>&1) ||
  {{ rm -f "$folder/$number.part"; fail '{OUTPUT_FAILED}' "$said"; }}
echo '{DELIVERED}'
"""

# The successor is queued first, so that it takes over however this job ends. If the queue is full, the follower works
# a shift without one.
_FOLLOWER = """\
#!/bin/bash
restarts=$(cat restarts 2>/dev/null)
[[ $restarts == "{tag} "* ]] || restarts="{tag} 0"
until ROOST_SUCCESSOR=$({sbatch} --dependency="afterany:$SLURM_JOB_ID" <"$0"); do
  {script} {tag}
  (($? == {handed_over})) || exit
done
export ROOST_SUCCESSOR=${{ROOST_SUCCESSOR%;*}}
echo "{tag} $((${{restarts#* }} + 1))" >restarts
status=1
((${{restarts#* }} >= {most_restarts})) || {{ {script} {tag}; status=$?; }}

if ((status == 0)); then
  scancel "$ROOST_SUCCESSOR"
elif ((status == {handed_over})); then
  rm -f restarts
elif ((status <= 128)); then
  scontrol uhold "$ROOST_SUCCESSOR"
fi
"""


def follower_script(sbatch: Sequence[str], script: Path, tag: str, handed_over: int) -> str:
    quoted = {"sbatch": shlex.join(sbatch), "script": shlex.quote(str(script))}
    return _FOLLOWER.format(**quoted, tag=tag, handed_over=handed_over, most_restarts=_MOST_RESTARTS)


def check_raw(resources: Resources, where: str) -> None:
    for key in resources.slurm:
        if len(key) > 1 and any(own.startswith(key) for own in _ROOSTS_OWN):  # sbatch takes abbreviations
            raise RoostError(f"{where}.slurm: found {key}, which Roost sets itself. Remove it.")


def sbatch(name: str, folder: Path, log: str, resources: Resources, *, with_disk: bool = False) -> list[str]:
    """The raw options come last, and replace Roost's of the same name."""
    check_raw(resources, "resources")
    gpus = ":".join(filter(None, [resources.gpu_type, str(resources.gpus)])) if resources.gpus else None
    ranks, each = resources.ranks, resources.ranks_per_node
    per_cpu = resources.memory_is_per_cpu or ranks > 0
    options: dict[str, object] = {
        "job-name": name,
        "chdir": folder,
        "output": log,
        "open-mode": "truncate",
        "export": "ALL",
        "requeue": True,
        "nodes": resources.parts if each or not ranks else None,
        "ntasks": ranks or 1,
        "ntasks-per-node": each,
        "cpus-per-task": resources.cpus,
        "mem": not per_cpu and f"{resources.memory}M",
        "mem-per-cpu": per_cpu and f"{math.ceil(resources.memory / resources.cpus)}M",
        "tmp": with_disk and f"{resources.disk}M",
        "time": resources.time and math.ceil(resources.time / 60),
        "gres": gpus and not ranks and f"gpu:{gpus}",
        "gpus-per-task": ranks and gpus,
        "account": resources.account,
        "partition": resources.partition,
        "qos": resources.qos,
        "constraint": resources.constraint,
        "reservation": resources.reservation,
        "exclusive": resources.exclusive,
        "mail-user": resources.email,
        "mail-type": resources.email and "END,FAIL",
        **{key: {"true": True, "false": False}.get(text, text) for key, text in resources.slurm.items()},
    }
    given = (f"--{key}" if setting is True else f"--{key}={setting}" for key, setting in options.items() if setting)
    return ["sbatch", "--parsable", *given]
