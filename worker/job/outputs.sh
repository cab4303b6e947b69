# Moving the tasks' outputs into the delivery.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh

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
        find -H "tasks/$task" -mindepth 1 -maxdepth 2 -printf '%P\n' | sort | head -n 100 >"logs/$task.left"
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
