#!/usr/bin/env bash
# Runs job.sh through HTCondor. Prints its output, and the denials that its domain met meanwhile.
set -euo pipefail
cd /home/alice
rm -f job.log job.out
timeout 1200 bash -c 'until condor_status -schedd -af Name 2>/dev/null | grep -q .; do sleep 3; done'
seen=$(wc -l </var/log/audit/audit.log)
runuser -u alice -- condor_submit -terse >/dev/null <<'END'
executable = job.sh
transfer_input_files = load
should_transfer_files = yes
request_memory = 64
request_disk = 1024
output = job.out
error = job.out
log = job.log
periodic_remove = JobStatus == 5
queue
END
condor_wait -wait 1200 job.log >/dev/null
cat job.out || cat job.log
tail -n "+$((seen + 1))" /var/log/audit/audit.log | grep 'denied.*scontext=[^ ]*:condor_startd_t' || echo 'no denial'
