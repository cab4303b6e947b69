#!/usr/bin/env bash
# Print all that this task finds, and then run each argument as code.
found=$(bash "$ROOST_APP/surroundings.sh")
echo "${found//"$ROOST_SCRATCH"/}" | tee found.txt
for deed; do eval "$deed"; done 2>/dev/null
exit 0
