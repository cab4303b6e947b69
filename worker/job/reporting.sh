# Telling the submit host the end of the logs, since a task that is alone delivers nothing if it is held or killed.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh

readonly REPORTED_BYTES=4096 REPORT_LIMIT=5 # of each log, and seconds for sending them
export -n ROOST_BATCH_FOLDER                # is set where the worker sees that folder

send_report() {
  if [[ -n $ROOST_BATCH_FOLDER ]]; then
    (cd logs && exec tail --bytes "$REPORTED_BYTES" stdout stderr) >logs/printed
    timeout --foreground "$REPORT_LIMIT" cp logs/printed "$ROOST_BATCH_FOLDER/$name.printed"
  else
    report_to_scheduler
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
