# Moving the tasks' outputs into the job's archive, in which those of task K lie under tasks/K.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh

set_aside=() # the tasks whose files wait in tasks/K
delivered_at=0

# Prints the declared outputs of task $1, which lie in the folder $2. A file of exactly the declared name comes before
# any pattern, and a pattern does not match what the task was given.
list_outputs() {
  local IFS='' task=$1 folder=$2 pattern path input found
  "task_$task"
  for pattern in "${outputs[@]}"; do
    [[ -z $workdir ]] || locate "$pattern"
    if [[ -e $folder/$pattern ]]; then
      printf '%s\0' "$folder/$pattern"
      continue
    fi
    found=false
    for path in $folder/$pattern; do
      for input in "${given[@]}"; do
        [[ -n $workdir || $path/ != "$folder/$input/"* ]] || continue 2
      done
      [[ -e $path ]] && found=true && printf '%s\0' "$path"
    done
    if ! $found; then
      mark "$task" missing
      find -H "$folder" -mindepth 1 -maxdepth 2 -printf '%P\n' | sort | head -n 100 >"logs/$task.left"
    fi
  done
}

# Its callers ignore SIGTERM, which may be sent to every process of the job: nothing can be added to a cut archive.
append_listed() {
  LANG=$LANG tar --append --dereference --hard-dereference "$@" --null --files-from - --file "$archive"
}

# Delivers the outputs of task $1, however it ended, from the working folder or else from $2.
deliver() {
  local said
  [[ -n $2 ]] || move_all "tasks/$1" "$work" # what has been put aside already
  [[ -z $workdir ]] || remove_unwritten
  said=$(
    trap '' TERM && exec 2>&1
    list_outputs "$1" "${2:-$work}" | append_listed --transform "s,^\($work\|levels/[0-9]*\),tasks/$1,"
  ) && return
  printf '%s\n' "${said//$work/tasks/$1}" >"logs/$1.unpacked"
  mark "$1" unpacked
}

# Moves all that is in the folder $1 into $2.
move_all() {
  local path paths=()
  for path in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    [[ ! -e $path ]] || paths+=("$path")
  done
  ((${#paths[@]} == 0)) || mv --target-directory "$2" -- "${paths[@]}" 2>/dev/null
}

# Empties the working folder into tasks/$1, unless the dispatcher has. It costs less than packing each.
# They are delivered each second, so that the files which are no outputs do not fill the disk.
put_aside() {
  move_all "$work" "tasks/$1" && set_aside+=("$1") || return
  ((SECONDS == delivered_at)) || deliver_set_aside
}

deliver_set_aside() {
  local task
  ((${#set_aside[@]})) || return 0
  if ! (trap '' TERM && for task in "${set_aside[@]}"; do list_outputs "$task" "tasks/$task"; done | append_listed); then
    for task in "${set_aside[@]}"; do deliver "$task" "tasks/$task"; done
  fi 2>/dev/null
  rm -rf "${set_aside[@]/#/tasks/}" 2>/dev/null
  set_aside=() delivered_at=$SECONDS
}
