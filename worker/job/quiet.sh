# Noting in logs/K.quiet the periods in which a task wrote to nothing but its logs, as `START END`.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh

start_quiet() {
  written='' quiet_start='' quiet_end=''
}

end_quiet() {
  [[ -z $quiet_end ]] || echo "$quiet_start $quiet_end" >>"logs/$1.quiet"
  quiet_end=''
}

# Sets $written to the bytes that the job's processes have written, less the logs. It is empty if that is not known.
count_written() {
  local id text sizes total=0
  written=''
  find_processes
  ((${#found[@]})) && sizes=$(stat --printf '-%s' logs/stdout logs/stderr) || return
  for id in "${found[@]}"; do
    text='' && read -rd '' text <"/proc/$id/io"
    [[ $text =~ wchar:\ ([0-9]+) ]] || return
    ((total += BASH_REMATCH[1]))
  done
  written=$((total + sizes))
} 2>/dev/null

# A period runs from the end of one reading to the beginning of a later one.
watch_writes() {
  local before=$written
  read_clock
  count_written
  if [[ -n $written && $written == "$before" ]]; then
    quiet_end=$now
  else
    end_quiet "$1"
    read_clock && quiet_start=$now
  fi
}
