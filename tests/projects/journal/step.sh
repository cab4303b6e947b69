#!/usr/bin/env bash
# step.sh CAMPAIGN SCRIPT ARGUMENT...: note this start, and run the script.
printf '%s/%s\n' "$1" "$ROOST_LABEL" >>"$SHARED/journal"
script=$2
shift 2
# shellcheck disable=SC2317  # for the script
await() { until [[ -e $SHARED/$1 ]]; do sleep 0.2; done; }
eval "$script"
