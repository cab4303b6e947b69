# The program's PATH and environment modules.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh

# Looks where `env` will: on the app's own PATH, if it has one.
is_program() {
  local variable PATH=$PATH
  for variable in "${environment[@]}"; do
    [[ $variable != PATH=* ]] || PATH=${variable#PATH=}
  done
  type -P -- "$1" >/dev/null
}

# Puts what the modules change before the app's own settings. A batch shell has no `module` until it reads the profile,
# which is done in a shell of its own so that it cannot touch this one's variables.
load_modules() {
  local variable loaded=() own=()
  # shellcheck disable=SC2016
  env -- "${environment[@]}" "$BASH" -c '
    own=$MODULEPATH path=$PATH
    source /etc/profile >/dev/null 2>&1
    type module >/dev/null || exit
    PATH=$path:$PATH
    [[ -z $own ]] || module use "$own"
    for name; do module load "$name" >&2 && module is-loaded "$name" || exit; done
    env -0 >logs/environment' - "${modules[@]}" || return
  while IFS= read -rd '' variable; do
    case $variable in
      PATH=* | LD_LIBRARY_PATH=*) own+=("$variable") ;; # the modules have added to the app's
      PWD=* | OLDPWD=* | SHLVL=* | _=*) ;;
      *) loaded+=("$variable") ;;
    esac
  done <logs/environment
  environment=("${loaded[@]}" "${environment[@]}" "${own[@]}")
}
