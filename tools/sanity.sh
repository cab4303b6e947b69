#!/usr/bin/env bash
# ansible-test insists on a real ansible_collections/roost/matlab folder, so it gets a copy of the checkout.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
copy=$scratch/ansible_collections/roost/matlab
mkdir -p "$copy"
git ls-files -z --cached --others --exclude-standard -- . ':!collections' |
  tar --create --null --files-from - --ignore-failed-read | tar --extract --directory "$copy"
version=$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])')
cd "$copy"
ansible-test sanity --python "$version" "$@"
