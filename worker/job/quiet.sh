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
# A process that ends meanwhile adds its count to its parent's, so all are read again.
count_written() {
  local index text sizes total=''
  written=''
  find_processes
  sizes=$(stat --printf '-%s' logs/stdout logs/stderr) || return
  until [[ -n $total ]]; do
    ((${#found[@]})) || return
    total=0
    for index in "${!found[@]}"; do
      text='' && read -rd '' text <"/proc/${found[index]}/io"
      if [[ $text =~ wchar:\ ([0-9]+) ]]; then
        ((total += BASH_REMATCH[1]))
      elif [[ -s /proc/${found[index]}/exe ]]; then
        return
      else
        unset "found[index]" && total='' && break
      fi
    done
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
