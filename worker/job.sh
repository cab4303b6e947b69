#!/usr/bin/env bash
# job.sh N: run one task on a worker, and pack what became of it into N.tar.
# It always exits 0 with that archive, since a missing file would hide the task's own error behind a hold.

number=$1
scratch=$PWD
delivery=$scratch/$number.tar
: >"$delivery"

app='' command=() environment=() outputs=() cpus=1 time_limit=0
# shellcheck source=/dev/null
source "./$number.sh"

export PATH=${PATH:-/usr/local/bin:/usr/bin:/bin} HOME=$scratch/home LANG=C.UTF-8
export OMP_NUM_THREADS=$cpus OPENBLAS_NUM_THREADS=$cpus MKL_NUM_THREADS=$cpus
export ROOST_APP=$scratch/app ROOST_MANIFEST=$scratch/$number.mat ROOST_ERROR=$scratch/attempt/error.txt

mkdir -p app home attempt/files
cd attempt || exit 0
exec </dev/null >>stdout.txt 2>>stderr.txt
printf '%s\n' "${ROOST_WORKER:-$HOSTNAME}" >worker.txt

# Sets ending and status.
run_task() {
  status=0
  if [[ ! -x ${command[0]} ]]; then
    echo "cannot execute ${command[0]}" >&2
    ending=no_runtime
  elif ! tar --extract --touch --file "$scratch/$app" --directory "$ROOST_APP"; then
    ending=no_app
  else
    SECONDS=0
    (cd files && exec env "${environment[@]}" timeout --kill-after=10 "$time_limit" "${command[@]}")
    status=$?
    ending=ran
    if ((time_limit > 0 && SECONDS >= time_limit && (status == 124 || status == 137))); then
      ending=time_limit
    fi
  fi
}

# Prints the declared outputs that exist. A file of exactly the declared name comes before any pattern.
list_outputs() {
  local IFS='' pattern path
  for pattern in "${outputs[@]}"; do
    if [[ -e files/$pattern ]]; then
      printf '%s\0' "files/$pattern"
      continue
    fi
    for path in files/$pattern; do
      [[ ! -e $path ]] || printf '%s\0' "$path"
    done
  done
}

run_task
seconds=$SECONDS
find files -mindepth 1 -maxdepth 2 -printf '%P\n' | sort | head -n 100 >left.txt

packed=true
list_outputs | tar --create --dereference --hard-dereference --null --files-from - --file "$delivery" || packed=false
printf '{"ending": "%s", "status": %d, "seconds": %d, "packed": %s}\n' "$ending" "$status" "$seconds" "$packed" >outcome.json
tar --append --file "$delivery" ./*.txt outcome.json
exit 0
