# Keeping the end of the logs in NAME.printed on the submit host, since a job that is held or killed delivers nothing.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh

readonly REPORTED_BYTES=4096 REPORT_LIMIT=5 # of each log, and seconds for sending them
export -n ROOST_BATCH_FOLDER                # is set where the worker sees that folder

send_report() {
  local places=$PATH:$_CONDOR_BIN/../libexec:$_CONDOR_BIN/../libexec/condor:/usr/libexec/condor
  (cd logs && exec tail --bytes "$REPORTED_BYTES" stdout stderr) >logs/printed
  if [[ -n $ROOST_BATCH_FOLDER ]]; then
    timeout --foreground "$REPORT_LIMIT" cp logs/printed "$ROOST_BATCH_FOLDER/$name.printed"
  elif [[ -n $_CONDOR_CHIRP_CONFIG ]]; then
    PATH=$places timeout --foreground "$REPORT_LIMIT" condor_chirp put -mode cwt -perm 600 logs/printed "$name.printed"
  fi
} >/dev/null 2>&1

# A job may be killed without notice. It reports what is new each second at first, and in the end each minute.
# A pack does not: it is divided until the task at fault is alone.
keep_reporting() {
  local sizes reported=''
  while ((tasks == 1)) && sleep $((SECONDS < 1180 ? 1 + SECONDS / 20 : 60)) && kill -0 $$; do
    sizes=$(stat --printf '%s ' logs/stdout logs/stderr)
    [[ $sizes == "$reported" ]] || send_report
    reported=$sizes
  done
}
