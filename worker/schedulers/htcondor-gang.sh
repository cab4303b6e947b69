#!/usr/bin/env bash
# Every part of a gang runs this, with the job's name and the ranks of a part. The first runs the job. Where Open MPI
# would use ssh to reach another, it calls this script, which passes the command through the job's ad.
# HTCondor lets a job run on when a part other than the first is evicted. So a part says every 10 seconds that it is
# busy with a command, and is lost after a minute's silence, plus the time that its files may take to arrive.
chirp() { "$ROOST_CHIRP" "$@" 2>/dev/null; }
read_attribute() { chirp get_job_attr "$1" | tr -d '"'; }
give_up() { echo "The gang's $1 does not answer" | tee -a "${0%/*}/lost" >&2 && exit 1; }

# An eviction may kill a rank before its daemon, which then reports that as the rank's own end. So after a failure the
# wrapper has every part show that it is alive: by any change of its answer.
if [[ $1 == check ]]; then
  [[ ! -e ${0%/*}/lost ]] || exit 1
  for ((part = 1; part < $2; part++)); do
    answers[part]=$(read_attribute "RoostAnswer_part$part")
    chirp set_job_attr "RoostCommand_part$part" "\"check $$\""
  done
  for ((part = 1; part < $2; part++)); do
    until answer=$(read_attribute "RoostAnswer_part$part") && [[ -n $answer && $answer != "${answers[part]}" ]]; do
      ((++silence <= 60 + ROOST_ARRIVAL)) || give_up "part$part"
      sleep 1
    done
  done
  exit 0
fi

if [[ $1 == part* ]]; then
  part=$1
  shift
  request=$(printf '%s' "$*" | base64 -w 0) turn=$(printf '%s' "$*" | base64 -w 0 | cksum | tr -d ' ')
  "$ROOST_CHIRP" set_job_attr "RoostCommand_$part" "\"$request\"" || exit
  until answer=$(read_attribute "RoostAnswer_$part") && [[ $answer == "$turn "* ]]; do
    [[ $answer == "$heard" && -n $answer ]] || heard=$answer silence=0
    ((silence <= 60 + ROOST_ARRIVAL)) || give_up "$part"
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
  export OMPI_MCA_plm_rsh_no_tree_spawn=1 ROOST_CHECK_WORKERS="gang/agent check $_CONDOR_NPROCS"
  export OMPI_MCA_plm_rsh_pass_environ_mca_params=0 # on a command line; each part has the app's environment anyway
  exec bash job.sh "$1"
fi

# HTCondor ends the others when the first has ended.
while sleep 1; do
  request=$(read_attribute "RoostCommand_part$_CONDOR_PROCNO")
  [[ -n $request && $request != "$served" && $request != UNDEFINED ]] || continue
  served=$request
  [[ $request != check\ * ]] || { chirp set_job_attr "RoostAnswer_part$_CONDOR_PROCNO" "\"$request\""; continue; }
  bash job.sh "$1" serve "$(base64 -d <<<"$request")" >gang/printed 2>&1 &
  for ((ticks = 1; ; ticks++)); do
    sleep 0.1
    [[ -e /proc/$! ]] || break
    ((ticks % 100)) || chirp set_job_attr "RoostAnswer_part$_CONDOR_PROCNO" "$SECONDS"
  done
  wait $!
  answer="$? $(tail -c 1000 gang/printed | base64 -w 0)"
  chirp set_job_attr "RoostAnswer_part$_CONDOR_PROCNO" "\"$(printf '%s' "$request" | cksum | tr -d ' ') $answer\""
done
