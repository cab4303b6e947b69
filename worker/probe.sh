#!/usr/bin/env bash
# probe.sh check ENGINE FOLDER: print which runtime loads from the folder, or fail and say why none does.
# probe.sh advertise SECONDS [KEY ENGINE FOLDER]...: check each at once, and print the outcome as HTCondor attributes.

fail() { echo "$*" >&2 && exit 1; }

element() { sed -n "s|.*<$1>\(.*\)</$1>.*|\1|p" "$folder/VersionInfo.xml" 2>/dev/null; }

check_octave() {
  local banner
  banner=$("$folder/bin/octave" --version 2>&1) || fail "Octave does not start: $banner"
  [[ $banner =~ version\ ([0-9.]+) ]] && echo "Octave ${BASH_REMATCH[1]}"
}

# The loader maps the library and all that it needs, as it would for an app, and runs none of it.
check_matlab() {
  local said libraries=("$folder"/runtime/glnxa64/libmwmclmcrrt.so.*) first=$folder/bin/glnxa64/libmwlaunchermain.so
  local path=$folder/runtime/glnxa64:$folder/bin/glnxa64:$folder/sys/os/glnxa64:$folder/extern/bin/glnxa64
  if [[ $engine == matlab ]]; then
    [[ -x $folder/bin/matlab ]] || fail "found no bin/matlab that can be run in $folder"
  else
    [[ -r ${libraries[0]} ]] || fail "found no readable runtime/glnxa64/libmwmclmcrrt.so.* in $folder"
    [[ -e $first ]] || first=${libraries[0]}
    said=$(/lib64/ld-linux-x86-64.so.2 --library-path "$path" --list "$first" 2>&1) || fail "${said##*$'\n'}"
    ! grep -m 1 'not found' <<<"$said" >&2 || exit 1
  fi
  said=$(element release)
  [[ $(element description) =~ Update\ [0-9]+ ]] && said+=" ${BASH_REMATCH[0]}"
  echo "${said:-version ${libraries[0]##*.so.}}"
}

check() {
  local engine=$1 folder=$2
  # Unlike a look at a file, this is never answered from the cache of a share whose server is gone.
  stat --file-system "$folder" >/dev/null 2>&1 || fail "found no folder $folder: is its share mounted?"
  if [[ $engine == octave ]]; then check_octave; else check_matlab; fi
}

# Prints one line, of the attribute that the runtime belongs in and its entry there.
entry() {
  local seconds=$1 key=$2 said attribute=RoostRuntimeProblems
  said=$(timeout --kill-after=1 "$seconds" "$BASH" "$0" check "$3" "$4" 2>&1)
  case $? in
    0) attribute=RoostRuntimes ;;
    124 | 137) said="$4 did not answer within $seconds s: is its server down?" ;;
  esac
  said=${said//[^[:print:]]/ }
  said=${said//[\\\"]/\'}
  printf '%s %s = "%s";\n' "$attribute" "$key" "${said:0:400}"
}

advertise() {
  local seconds=$1 entries attribute
  shift
  entries=$(
    while (($#)); do
      entry "$seconds" "$1" "$2" "$3" &
      shift 3
    done
    wait
  )
  for attribute in RoostRuntimes RoostRuntimeProblems; do
    echo "$attribute = [ $(sed -n "s/^$attribute //p" <<<"$entries" | sort | tr '\n' ' ')]"
  done
  echo '- update:true'
}

export LC_ALL=C PATH=${PATH:-/usr/bin:/bin}
case $1 in
  check | advertise) "$@" ;;
  *) fail "expected check or advertise, found '$1'" ;;
esac
