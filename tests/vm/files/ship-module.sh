#!/usr/bin/env bash
# ship-module DOMAIN...: builds an htcondor.pp that makes these domains permissive, and puts it where the RPM does.
set -euo pipefail
cd "$(mktemp -d)"
{
  echo 'module htcondor 1.1; require { class file read;'
  printf 'type %s;\n' "$@"
  echo '}'
  printf 'permissive %s;\n' "$@"
} >htcondor.te
checkmodule -M -m -o htcondor.mod htcondor.te
semodule_package -m htcondor.mod -o /usr/share/condor/htcondor.pp
