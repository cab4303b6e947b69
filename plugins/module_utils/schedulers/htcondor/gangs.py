"""An MPI job in HTCondor's parallel universe.

All procs of a parallel cluster start together or not at all, so a cluster is one gang, and never a list of jobs.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...disk import digest
from ...model.jobs import Slot
from ...model.offers import fitting
from ...spec.resources import Resources
from ..base import Batch

SCRIPT_NAME = "gang.sh"
_MOST_CHOICES = 200  # workers that one part's requirements name

# Every part of the gang runs this, with the job's name and the ranks of a part. The first runs the job. Where Open MPI
# would use ssh to reach another, it calls this script, which passes the command through the job's ad.
# HTCondor lets a job run on when a part other than the first is evicted. So a part says every 10 seconds that it is
# busy with a command, and is lost after a minute's silence, plus the time that its files may take to arrive.
SCRIPT = """\
#!/bin/bash
chirp() { "$ROOST_CHIRP" "$@" 2>/dev/null; }
read_attribute() { chirp get_job_attr "$1" | tr -d '"'; }

if [[ $1 == part* ]]; then
  part=$1
  shift
  request=$(printf '%s' "$*" | base64 -w 0) turn=$(printf '%s' "$*" | base64 -w 0 | cksum | tr -d ' ')
  "$ROOST_CHIRP" set_job_attr "RoostCommand_$part" "\\"$request\\"" || exit
  until answer=$(read_attribute "RoostAnswer_$part") && [[ $answer == "$turn "* ]]; do
    [[ $answer == "$heard" && -n $answer ]] || heard=$answer silence=0
    ((silence <= 60 + ROOST_ARRIVAL)) || { echo "The gang's $part does not answer" >&2 && exit 1; }
    sleep 5 && ((silence += 5))
  done
  read -r _ status printed <<<"$answer"
  base64 -d <<<"$printed" >&2
  exit "$status"
fi

export PATH=/usr/local/bin:/usr/bin:/bin:$PATH ROOST_CHIRP # in this universe HTCondor puts its own folder first
places=$PATH:$_CONDOR_BIN/../libexec:$_CONDOR_BIN/../libexec/condor:/usr/libexec/condor
ROOST_CHIRP=$(PATH=$places type -P condor_chirp) || ROOST_CHIRP=condor_chirp
chmod go= . && mkdir gang

if ((_CONDOR_PROCNO == 0)); then
  echo "localhost slots=$2" >gang/hosts
  for ((part = 1; part < _CONDOR_NPROCS; part++)); do echo "part$part slots=$2"; done >>gang/hosts
  since=$(read_attribute JobCurrentStartDate) now=$(date +%s)
  export ROOST_ARRIVAL=$((since > 0 && now > since ? (now - since) * _CONDOR_NPROCS : 0))
  cp "$0" gang/agent && chmod +x gang/agent
  export OMPI_MCA_orte_default_hostfile=$PWD/gang/hosts OMPI_MCA_plm_rsh_agent=$PWD/gang/agent
  export OMPI_MCA_plm_rsh_no_tree_spawn=1
  export OMPI_MCA_plm_rsh_pass_environ_mca_params=0 # on a command line; each part has the app's environment anyway
  exec bash job.sh "$1"
fi

# HTCondor ends the others when the first has ended.
while sleep 1; do
  request=$(read_attribute "RoostCommand_part$_CONDOR_PROCNO")
  [[ -n $request && $request != "$served" && $request != UNDEFINED ]] || continue
  served=$request
  bash job.sh "$1" serve "$(base64 -d <<<"$request")" >gang/printed 2>&1 &
  for ((ticks = 1; ; ticks++)); do
    sleep 0.1 && [[ -e /proc/$! ]] || break
    ((ticks % 100)) || chirp set_job_attr "RoostAnswer_part$_CONDOR_PROCNO" "$SECONDS"
  done
  wait $!
  answer="$? $(tail -c 1000 gang/printed | base64 -w 0)"
  chirp set_job_attr "RoostAnswer_part$_CONDOR_PROCNO" "\\"$(printf '%s' "$request" | cksum | tr -d ' ') $answer\\""
done
"""


def as_gang(description: dict[str, str], batch: Batch, slots: Sequence[Slot]) -> tuple[dict[str, str], list[str]]:
    """The description of the batch's only job, and for each of its procs the workers that `$(workers)` stands for."""
    request = batch.resources
    groups = _apart(request, [slot for slot in slots if slot.worker not in batch.avoid], batch.tag)
    conditions = [description.get("requirements"), groups and 'stringListMember(TARGET.Machine, "$(workers)")']
    return {
        # Each part would send a named output, even an empty one. Unnamed, only the first has a new file to send.
        **{key: text for key, text in description.items() if key != "transfer_output_files"},
        "universe": "parallel",
        "machine_count": "1" if groups else str(request.parts),
        "executable": str(batch.folder / SCRIPT_NAME),
        "arguments": f"0 {request.ranks_per_node or 1}",
        "transfer_input_files": f"job.sh, {description['transfer_input_files']}",
        "requirements": " && ".join(str(condition) for condition in conditions if condition) or "true",
        "My.WantIOProxy": "true",
    }, groups


def _apart(request: Resources, slots: Sequence[Slot], tag: str) -> list[str]:
    """HTCondor would put several parts on one worker. So each gets workers of its own, dealt anew for each gang."""
    workers = sorted({slot.worker for slot in fitting(slots, request)}, key=lambda worker: digest([tag, worker]))
    if not request.ranks_per_node or not 1 < request.parts <= len(workers):
        return []
    return [" ".join(workers[part :: request.parts][:_MOST_CHOICES]) for part in range(request.parts)]
