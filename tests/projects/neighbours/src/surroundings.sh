#!/usr/bin/env bash
# Prints what a task finds outside its interpreter. What tells one job or worker from another is left out.
env | grep -E '^(LEFT|HOME|TMP|TEMP|PATH|LANG|ROOST_(SEED|LABEL|APP))' | sort
umask
ulimit -n
for folder in . .. ../.. "$HOME" "$TMPDIR" "$ROOST_APP" "$ROOST_APP/.." ${MATLAB_PREFDIR:+"$MATLAB_PREFDIR"}; do
  (cd "$folder" && find . -printf '%p %y %m\n' | sort | cksum && ls -A)
done
cat "$ROOST_APP/data.txt"
echo "strays: $(grep -ls "$ROOST_SCRATCH/stra[y]" /proc/[0-9]*/cmdline | wc -l)"
