# Finding and ending the processes that a task has started.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh
#
# They are known by their limit on file locks, which is a number of this job's own. Linux does not enforce that limit,
# and every descendant inherits it, whatever becomes of its parent, session and environment.

readonly MOST_IDS=200 KILL_LIMIT=60 # ids that are worth trying one by one, and seconds for killed processes to end
declare -A spared=()                # the processes of a runtime that waits for its next task

choose_lock_limit() {
  local random ceiling
  read -r random </proc/sys/kernel/random/uuid
  random=${random//-/} ceiling=$(ulimit -H -x)
  [[ $ceiling != unlimited ]] || ceiling=$((1 << 60))
  lock_limit=$((ceiling / 2 + 16#${random: -15} % (ceiling / 2)))
}

# Sets $found to the ids of all the job's programs and their descendants.
find_processes() {
  mapfile -t found < <(printf '%s\0' /proc/[0-9]*/limits | xargs -0 grep -lsE "^Max file locks +[0-9]+ +$lock_limit ")
  found=("${found[@]#/proc/}") && found=("${found[@]%/limits}")
}

# Sets the latest process id, and the number of processes and threads that the machine has started. 0 is unknown.
count_processes() {
  local text
  latest=0 started=0
  read -r latest </proc/sys/kernel/ns_last_pid
  [[ $latest =~ ^[0-9]+$ ]] || latest=0
  read -rd '' text </proc/stat
  [[ ! $text =~ processes\ ([0-9]+) ]] || started=${BASH_REMATCH[1]}
} 2>/dev/null

# Whether it is certain that no process of the job has appeared since count_processes. Ids are given out in order, so
# after a short task there are few to try, however many processes the machine has.
none_has_appeared() {
  local id=$latest first=$latest before=$started text
  until count_processes; ((id == latest && id != first)); do
    ((first > 0 && latest > id && latest - first < MOST_IDS && started > before && started - before < MOST_IDS)) ||
      return
    while ((id < latest)); do
      ((++id))
      [[ -e /proc/$id && " ${callers[*]} " != *" $id "* ]] || continue
      text='' && read -rd '' text <"/proc/$id/limits"
      [[ $text != *" $lock_limit "* ]] || return
    done
  done
} 2>/dev/null

# Sets $killed to whether any was alive. One that this account may not signal is left.
kill_found() {
  local id text
  killed=false
  for id in "${found[@]}"; do
    [[ -z ${spared[$id]} && " ${callers[*]} " != *" $id "* ]] || continue
    text='' && read -rd '' text <"/proc/$id/status"
    [[ $text == *$'\nState:\tZ'*$'\nThreads:\t1\n'* ]] || { kill -KILL "$id" && killed=true; }
  done
} 2>/dev/null

# Ends all the job's processes but the spared ones, and waits until they are dead. Fails if there were any.
# A search misses a process that starts during it, so only the ids that were given out meanwhile can confirm it.
end_processes() {
  local empty=0 any=false since=$SECONDS
  until none_has_appeared || ((empty == 3 || SECONDS - since > KILL_LIMIT)); do
    count_processes
    find_processes
    kill_found
    if $killed; then
      any=true empty=0 latest=0
      sleep 0.01
    else
      ((++empty))
    fi
  done
  ! $any
}

spare_running_processes() {
  local id
  count_processes
  find_processes
  for id in "${found[@]}"; do spared[$id]=true; done
  ((${#callers[@]} == 0)) || unset "spared[${callers[0]}]"
}
