#!/usr/bin/env bash
# job.sh NAME: run a pack of tasks on a worker, and deliver what became of each in NAME.tar.
# It always exits 0 with that archive, since a missing file would hide a task's own error behind a hold.
#
# job.sh NAME prepare K: the dispatcher asks for the inputs of task K.
# job.sh NAME rank: the MPI launcher starts one rank of the job's only task.
# job.sh NAME serve COMMAND: on another worker of that job, with no disk in common, run the launcher's daemon.
#
# What happens is appended to logs/marks, a line each: the task's number or "job", an event, and its figures.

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
readonly START_LIMIT=600 GRACE=5 # seconds for a runtime to start, and for a task to end when it is told to
readonly RANK_NOTE='roost-rank-7f3a9c1e'

mark() {
  local IFS=' '
  printf '%s\n' "$*" >>"$marks"
}

# Copies, so that a task which alters its input does not alter the next one's.
prepare() {
  local index
  "task_$1"
  if [[ -e $name.in/$1.tar ]]; then
    rm -rf layout && mkdir layout && tar --extract --touch --file "$name.in/$1.tar" --directory layout &&
      cp -RL --reflink=auto layout/. "tasks/$1" && chmod -R u+w "tasks/$1" || return
  fi
  for ((index = 0; index < ${#links[@]}; index += 2)); do
    local link=tasks/$1/${links[index]} target=${links[index + 1]}
    [[ -e $target ]] || { echo "found no linked input at $target" >&2 && return 1; }
    mkdir -p "${link%/*}" && ln -s "$target" "$link" || return
  done
}

# Prints the declared outputs of these tasks. A file of exactly the declared name comes before any pattern, and a
# pattern does not match what the task was given.
list_outputs() {
  local IFS='' task pattern path input found
  for task in "$@"; do
    "task_$task"
    for pattern in "${outputs[@]}"; do
      if [[ -e tasks/$task/$pattern ]]; then
        printf '%s\0' "tasks/$task/$pattern"
        continue
      fi
      found=false
      for path in tasks/$task/$pattern; do
        for input in "${given[@]}"; do
          [[ $path/ != "tasks/$task/$input/"* ]] || continue 2
        done
        [[ -e $path ]] && found=true && printf '%s\0' "$path"
      done
      if ! $found; then
        mark "$task" missing
        find "tasks/$task" -mindepth 1 -maxdepth 2 -printf '%P\n' | sort | head -n 100 >"logs/$task.left"
      fi
    done
  done
}

add_outputs() {
  list_outputs "$@" | tar --append --dereference --hard-dereference --null --files-from - --file "$delivery"
}

# Moves the outputs of every task before this one into the delivery, which frees the disk that they used.
deliver_before() {
  local task ended=()
  for ((task = $1 - 1; task >= 0; task--)); do
    [[ -e logs/$task.delivered ]] && break
    ended+=("$task")
  done
  ((${#ended[@]})) || return 0
  if ! add_outputs "${ended[@]}" 2>/dev/null; then
    for task in "${ended[@]}"; do
      add_outputs "$task" 2>"logs/$task.unpacked" || mark "$task" unpacked
    done
  fi
  : >"logs/${ended[0]}.delivered"
  printf 'tasks/%s\0' "${ended[@]}" | xargs -0 rm -rf 2>/dev/null
}

# Adds the peak memory of a process and its descendants to $kilobytes.
add_memory() {
  local field amount children child
  while read -r field amount _; do
    [[ $field == VmHWM: ]] && ((kilobytes += amount)) && break
  done <"/proc/$1/status"
  read -ra children <"/proc/$1/task/$1/children"
  for child in "${children[@]}"; do add_memory "$child"; done
}

# Watches the process group $1, which began with task $2: notes each task's memory, and ends one that overruns.
watch() {
  local group=$1 task=$2 limit=$START_LIMIT since=$SECONDS peak=0 kilobytes who event
  while sleep 0.5; do
    kilobytes=0
    add_memory "$group"
    while read -r who event _ <&3; do
      if [[ $who == job ]] || ((who < task)); then continue; fi
      case $event in
        start) task=$who limit=$time_limit since=$SECONDS peak=0 ;;
        done) limit=0 ;;
      esac
    done
    if ((kilobytes > peak + 1024)); then peak=$kilobytes && mark "$task" memory "$peak"; fi
    if ((limit > 0 && SECONDS - since > limit)); then
      mark "$task" overran
      kill -TERM -- "-$group" && sleep $GRACE
      kill -KILL -- "-$group"
      return
    fi
  done 3<"$marks"
}

# Runs a program for task $1 in a process group of its own. Sets status.
supervise() {
  local task=$1 watcher
  shift
  set -m
  (cd "tasks/$task" && exec env -- "${environment[@]}" "$@") &
  group=$!
  watch "$group" "$task" 2>/dev/null &
  watcher=$!
  set +m
  wait "$group" 2>/dev/null
  status=$?
  { kill -KILL -- "-$watcher" "-$group"; wait "$watcher"; } 2>/dev/null
}

# The logs are one stream for the whole pack, which is cut at these lines.
divide_logs() {
  printf '\n%s %d\n' "$divider" "$1"
  printf '\n%s %d\n' "$divider" "$1" >&2
}

# Of a process and its descendants, prints the CPU mask of a running thread, and how many threads are running.
sample() {
  local processes=("$1") index children field value mask='' running=0 thread state
  for ((index = 0; index < ${#processes[@]}; index++)); do
    children=()
    read -ra children <"/proc/${processes[index]}/task/${processes[index]}/children"
    processes+=("${children[@]}")
    for thread in "/proc/${processes[index]}/task/"*; do
      while read -r field value _; do
        case $field in
          State:) state=$value ;;
          Cpus_allowed_list:) [[ $state != R && -n $mask ]] || mask=$value ;;
        esac
      done <"$thread/status" && [[ $state == R ]] && ((running++))
    done
  done
  echo "$mask $running"
}

# Runs one rank, and says on stderr, which the launcher gathers, where it ran. A thread counts as busy if it is seen
# to be for a second, which a library's helpers are not.
run_rank() {
  local program mask seen running recent=(0 0 0 0) threads=0 least pause=0.05 usable
  task_0
  cd tasks/0 || return
  [[ -z $ROOST_WORKER_VARIABLE ]] || export ROOST_WORKER=${!ROOST_WORKER_VARIABLE}
  mask=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/$$/status)
  usable=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/1/status 2>/dev/null) || usable=$(</sys/devices/system/cpu/online)
  "${command[@]}" "${arguments[@]}" <&0 &
  program=$!
  while sleep $pause && [[ -e /proc/$program ]]; do
    read -r seen running < <(sample "$program" 2>/dev/null)
    [[ -n $running ]] || continue
    mask=$seen recent=("${recent[@]:1}" "$running") least=$running
    for running in "${recent[@]}"; do ((running >= least)) || least=$running; done
    ((least <= threads)) || threads=$least
    pause=0.3
    ((SECONDS < 30)) || pause=2
  done
  wait "$program" || return
  printf '%s %s %s %s %s\n' "$RANK_NOTE" "${ROOST_WORKER:-$HOSTNAME}" "$mask" "$usable" "$threads" >&2
}

run_ranks() {
  # Each worker has the wrapper in a place of its own.
  # shellcheck disable=SC2016
  command=("${launcher[@]}" bash -c 'exec bash "$ROOST_WRAPPER" "$ROOST_JOB" rank')
  is_program "${launcher[0]}" || { echo "cannot execute ${launcher[0]}" >&2 && mark job no_program && return; }
  run_commands
  echo "asked rank $ranks $ranks_per_node $cpus" >logs/0.placement
  sed -n "s/.*$RANK_NOTE/ran/p" logs/stderr >>logs/0.placement
  sed -i "/^$RANK_NOTE/d; s/$RANK_NOTE.*//" logs/stderr
}

serve() {
  tar --extract --touch --file "$app" --directory "$ROOST_APP" && prepare 0 || return
  ((${#modules[@]} == 0)) || load_modules || return
  env -- "${environment[@]}" "${variables[@]}" sh -c "$1"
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
    $ended || mark "$last" exit "$status" "$(date +%s.%N)"
    first=$((last + 1))
  done
}

inputs_are_intact() {
  local file
  for file in "$name".in/*.data; do
    [[ -e $file ]] && file=${file##*/} && printf '%s  %s\n' "${file%.data}" "$name.in/$file"
  done >logs/inputs
  [[ ! -s logs/inputs ]] || sha256sum --check --quiet logs/inputs >logs/altered 2>/dev/null
}

# Looks where `env` will: on the app's own PATH, if it has one.
is_program() {
  local variable PATH=$PATH
  for variable in "${environment[@]}"; do
    [[ $variable != PATH=* ]] || PATH=${variable#PATH=}
  done
  type -P -- "$1" >/dev/null
}

# Puts what the modules change before the app's own settings. A batch shell has no `module` until it reads the profile,
# which is done in a shell of its own so that it cannot touch this one's variables.
load_modules() {
  local variable loaded=() own=()
  # shellcheck disable=SC2016
  env -- "${environment[@]}" "$BASH" -c '
    own=$MODULEPATH path=$PATH
    source /etc/profile >/dev/null 2>&1
    type module >/dev/null || exit
    PATH=$path:$PATH
    [[ -z $own ]] || module use "$own"
    for name; do module load "$name" >&2 && module is-loaded "$name" || exit; done
    env -0 >logs/environment' - "${modules[@]}" || return
  while IFS= read -rd '' variable; do
    case $variable in
      PATH=* | LD_LIBRARY_PATH=*) own+=("$variable") ;; # the modules have added to the app's
      PWD=* | OLDPWD=* | SHLVL=* | _=*) ;;
      *) loaded+=("$variable") ;;
    esac
  done <logs/environment
  environment=("${loaded[@]}" "${environment[@]}" "${own[@]}")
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
