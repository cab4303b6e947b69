#!/usr/bin/env bash
# job.sh NAME: run a pack of tasks on a worker, and deliver what became of each in NAME.tar.
# It always exits 0 with that archive, since a missing file would hide a task's own error behind a hold.
#
# job.sh NAME prepare K: the dispatcher asks for the inputs of task K.
# job.sh NAME rank: the MPI launcher starts one rank of the job's only task.
# job.sh NAME serve COMMAND: on another worker of that job, with no disk in common, run the launcher's daemon.
#
# What happens is appended to logs/marks, a line each: the task's number or "job", an event, and its figures.
# shellcheck disable=SC1091,SC2034,SC2154 # it shares its variables with its parts

name=$1
[[ $2 == prepare || $2 == rank ]] || export ROOST_SCRATCH=$PWD
scratch=$ROOST_SCRATCH
delivery=$scratch/$name.tar
marks=$scratch/logs/marks
export ROOST_APP=$scratch/app

app='' command=() environment=() private=() modules=() dispatched=false check_inputs=true
tasks=0 cpus=1 time_limit=0 divider='' ranks=0 ranks_per_node=0 launcher=()
# NAME.sh sets those, and has a function task_K for each task, which sets these.
arguments=() variables=() given=() links=() outputs=()

# Roost puts each part's text in place of its line, so that a worker gets one file.
source "${0%/*}/job/inputs.sh"
source "${0%/*}/job/outputs.sh"
source "${0%/*}/job/supervising.sh"
source "${0%/*}/job/environment.sh"
source "${0%/*}/job/ranks.sh"

mark() {
  local IFS=' '
  printf '%s\n' "$*" >>"$marks"
}

# The logs are one stream for the whole pack, which is cut at these lines.
divide_logs() {
  printf '\n%s %d\n' "$divider" "$1"
  printf '\n%s %d\n' "$divider" "$1" >&2
}

run_commands() {
  local task TIMEFORMAT='%U %S'
  # bash reads the program's name as a name even if it holds a '=', which env does not.
  # shellcheck disable=SC2016
  [[ ${command[0]} != *=* ]] || command=("$BASH" -c 'exec -- "$@"' - "${command[@]}")
  for ((task = 0; task < tasks; task++)); do
    divide_logs "$task"
    deliver_before "$task"
    prepare "$task" || { mark "$task" unprepared && continue; }
    mark "$task" start "$(date +%s.%N)"
    ((ranks == 0)) || arguments=() # each rank reads its own
    { time supervise "$task" "${variables[@]}" "${command[@]}" "${arguments[@]}" 2>&4; } 4>&2 2>logs/cpu
    mark "$task" exit "$status" "$(date +%s.%N)"
    mark "$task" cpu "$(tail -n 1 logs/cpu)"
  done
}

# One start of the runtime serves the pack. If a task ends it, another start serves the rest.
run_dispatcher() {
  local first=0 last ended who event
  while ((first < tasks)); do
    divide_logs "$first"
    supervise "$first" "ROOST_FIRST=$first" "${command[@]}"
    last=-1 ended=false
    while read -r who event _; do
      case $event in
        start) last=$who ended=false ;;
        done | unprepared) last=$who ended=true ;;
      esac
    done <"$marks"
    if ((last < first)); then
      mark job no_start "$status" "$first"
      return
    fi
    if ! $ended; then
      mark "$last" exit "$status" "$(date +%s.%N)"
      [[ ! -L lodging ]] || { rm -r "tasks/$last" && mv lodging "tasks/$last"; } # as roost_lodge.m would have
    fi
    first=$((last + 1))
  done
}

run_job() {
  if ! tar --extract --touch --file "$app" --directory "$ROOST_APP"; then
    mark job no_app
  elif ((${#modules[@]})) && ! load_modules; then
    mark job no_modules
  elif ! is_program "${command[0]}"; then
    echo "cannot execute ${command[0]}" >&2
    mark job no_program
  elif $check_inputs && ! inputs_are_intact; then
    mark job altered_input
  elif $dispatched; then
    run_dispatcher
  elif ((ranks)); then
    run_ranks
  else
    run_commands
  fi
}

cd "$scratch" || exit 1
# shellcheck source=/dev/null
source "./$name.sh"

if [[ $2 == prepare ]]; then
  deliver_before "$3"
  prepare "$3"
  exit
elif [[ $2 == rank ]]; then
  run_rank
  exit
fi

export PATH=${PATH:-/usr/local/bin:/usr/bin:/bin} HOME=$scratch/home LANG=C.UTF-8
export OMP_NUM_THREADS=$cpus OPENBLAS_NUM_THREADS=$cpus MKL_NUM_THREADS=$cpus
export ROOST_JOB=$name ROOST_WRAPPER
ROOST_WRAPPER=$(realpath "$0")
mkdir -p app home logs && seq -f 'tasks/%.0f' 0 $((tasks - 1)) | xargs mkdir -p
for variable in "${private[@]}"; do
  mkdir -p "private/$variable" && environment=("$variable=$scratch/private/$variable" "${environment[@]}")
done
if [[ $2 == serve ]]; then
  serve "$3"
  exit
fi
: >"$delivery"
exec </dev/null >>logs/stdout 2>>logs/stderr
trap 'kill -KILL -- "-$group"; exit 143' TERM INT
mark job worker "${ROOST_WORKER:-$HOSTNAME}"

run_job
deliver_before "$tasks"
# The marks go last, so a cut archive has none.
find logs -name '*.error' -o -name '*.left' -o -name '*.unpacked' -o -name '*.placement' \
  -o -name 'std*' -o -name altered |
  tar --append --file "$delivery" --files-from - logs/marks
exit 0
