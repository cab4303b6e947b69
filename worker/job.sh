#!/usr/bin/env bash
# job.sh NAME: run a pack of tasks on a worker, and deliver what became of each in NAME.tar.
# It always exits 0 with that archive, since a missing file would hide a task's own error behind a hold.
#
# job.sh NAME prepare K: the dispatcher asks for the inputs of task K.
#
# What happens is appended to logs/marks, a line each: the task's number or "job", an event, and its figures.

name=$1
[[ $2 == prepare ]] || export ROOST_SCRATCH=$PWD
scratch=$ROOST_SCRATCH
delivery=$scratch/$name.tar
marks=$scratch/logs/marks
export ROOST_APP=$scratch/app

app='' command=() environment=() private=() modules=() dispatched=false check_inputs=true
tasks=0 cpus=1 time_limit=0 divider=''
# NAME.sh sets those, and has a function task_K for each task, which sets these.
arguments=() variables=() given=() links=() outputs=()
readonly START_LIMIT=600 GRACE=5 # seconds for a runtime to start, and for a task to end when it is told to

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
      [[ $who != job ]] && ((who >= task)) || continue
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
fi

: >"$delivery"
export PATH=${PATH:-/usr/local/bin:/usr/bin:/bin} HOME=$scratch/home LANG=C.UTF-8
export OMP_NUM_THREADS=$cpus OPENBLAS_NUM_THREADS=$cpus MKL_NUM_THREADS=$cpus
export ROOST_JOB=$name ROOST_WRAPPER
ROOST_WRAPPER=$(realpath "$0")
mkdir -p app home logs && seq -f 'tasks/%.0f' 0 $((tasks - 1)) | xargs mkdir -p
for variable in "${private[@]}"; do
  mkdir -p "private/$variable" && environment=("$variable=$scratch/private/$variable" "${environment[@]}")
done
exec </dev/null >>logs/stdout 2>>logs/stderr
trap 'kill -KILL -- "-$group"; exit 143' TERM INT
mark job worker "${ROOST_WORKER:-$HOSTNAME}"

run_job
deliver_before "$tasks"
# The marks go last, so a cut archive has none.
find logs -name '*.error' -o -name '*.left' -o -name '*.unpacked' -o -name 'std*' -o -name altered |
  tar --append --file "$delivery" --files-from - logs/marks
exit 0
