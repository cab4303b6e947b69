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

export XDG_CONFIG_HOME=${XDG_CONFIG_HOME:-$HOME/.config} HOME=$PWD/.venv/sanity
install -D -m 644 tools/get_pip.py "$HOME/.ansible/test/cache/get_pip_24_2.py"
cd "$copy"
ansible-test sanity --python "$version" --prime-venvs >"$scratch/setup.log" 2>&1 || { cat "$scratch/setup.log"; exit 1; }
ansible-test sanity --python "$version" "$@"
