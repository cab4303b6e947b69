#!/usr/bin/env bash
# The steps of an exported DAGMan node that run on the submit host. They need only bash and tar.
#   node.sh gather NODE   before its job: add the parents' results to its inputs
#   node.sh finish NODE   after its job: fail, or put its outputs into results/<campaign>/<label>

step=$1 node=$2
result='' parents=()
# shellcheck source=/dev/null
source "jobs/$node.node"

if [[ $step == gather ]]; then
  mkdir -p "jobs/$node.in" && cp "jobs/$node.layout" "jobs/$node.in/0.tar" &&
    printf '%s\0' "${parents[@]}" | tar --append --file "jobs/$node.in/0.tar" --directory results --null --files-from -
  exit
fi

attempt=attempts/$node
rm -rf "$attempt" && mkdir -p "$attempt/tasks/0" && tar --extract --file "jobs/$node.tar" --directory "$attempt" || exit 1
rm "jobs/$node.tar"
marks=$attempt/logs/marks
[[ ! -e $attempt/logs/0.error ]] && grep -Eq '^0 (done|exit 0) ' "$marks" &&
  ! grep -Eq '^0 (missing|overran|unpacked)' "$marks" || exit 1
if [[ -e results/$result ]]; then
  mkdir -p replaced && mv -T "results/$result" "$(mktemp -d "replaced/$node.XXXXXX")" || exit 1
fi
mkdir -p "results/${result%%/*}" && mv -T "$attempt/tasks/0" "results/$result"
