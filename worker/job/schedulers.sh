# All that the wrapper knows of particular schedulers.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh

readonly SCRATCH_VARIABLES=(SLURM_TMPDIR _CONDOR_SCRATCH_DIR) # in which a task's code may look for its job's folder
readonly ATTRIBUTE_BYTES=640                                  # of each log. An attribute holds under 1 KB, in Base64.

# Puts the end of each log in an HTCondor job's ClassAd, as schedulers/htcondor/reports.py reads it.
report_to_scheduler() {
  local PATH=$PATH:$_CONDOR_BIN/../libexec:$_CONDOR_BIN/../libexec/condor:/usr/libexec/condor log text
  [[ -n $_CONDOR_CHIRP_CONFIG ]] || return 0
  for log in stdout stderr; do
    text=$(tail --bytes "$ATTRIBUTE_BYTES" "logs/$log" |
      openssl enc -aes-256-cbc -pbkdf2 -iter 1 -a -A -pass file:report.key) &&
      timeout --foreground "$REPORT_LIMIT" condor_chirp set_job_attr_delayed "ChirpRoost_$log" "\"$text\""
  done
}
