#!/bin/sh
# run_NAME.sh, with the real one's habits: it chats, exits 0 without a root, and hands its arguments to eval.
if [ -z "$1" ]; then
  echo "Usage: $0 <deployedMCRroot> args"
  exit 0
fi
LD_LIBRARY_PATH=.:$1/runtime/glnxa64:$1/bin/glnxa64:$1/sys/os/glnxa64:$1/sys/opengl/lib/glnxa64
export LD_LIBRARY_PATH
printf '%s\n' --- "Setting up environment variables" --- "LD_LIBRARY_PATH is $LD_LIBRARY_PATH"
shift
joined=
for word; do joined="$joined \"$word\""; done
# shellcheck disable=SC2086
eval "\"$(dirname "$0")/@NAME@\"" $joined
