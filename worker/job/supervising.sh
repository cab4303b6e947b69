# Running a program within its time limit, and noting its memory.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh

readonly START_LIMIT=600 GRACE=5 # seconds for a runtime to start, and for a task to end when it is told to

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
