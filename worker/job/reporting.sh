# Telling the submit host the end of the logs, since a task that is alone delivers nothing if it is held or killed.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh

readonly REPORTED_BYTES=4096 ATTRIBUTE_BYTES=640 # of each log. An attribute holds under 1 KB, in Base64.
readonly REPORT_LIMIT=5                          # seconds for sending them
export -n ROOST_BATCH_FOLDER                     # is set where the worker sees that folder

send_report() {
  local PATH=$PATH:$_CONDOR_BIN/../libexec:$_CONDOR_BIN/../libexec/condor:/usr/libexec/condor log text
  if [[ -n $ROOST_BATCH_FOLDER ]]; then
    (cd logs && exec tail --bytes "$REPORTED_BYTES" stdout stderr) >logs/printed
    timeout --foreground "$REPORT_LIMIT" cp logs/printed "$ROOST_BATCH_FOLDER/$name.printed"
  elif [[ -n $_CONDOR_CHIRP_CONFIG ]]; then # as schedulers/htcondor/reports.py reads it
    for log in stdout stderr; do
      text=$(tail --bytes "$ATTRIBUTE_BYTES" "logs/$log" |
        openssl enc -aes-256-cbc -pbkdf2 -iter 1 -a -A -pass file:report.key) &&
        timeout --foreground "$REPORT_LIMIT" condor_chirp set_job_attr_delayed "ChirpRoost_$log" "\"$text\""
    done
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
