# An app with a workdir: each task runs inside its own copy of the app's files.
# shellcheck shell=bash disable=SC2034,SC2154 # it shares its variables with job.sh
#
# $work is then a link, as is levels/N to the folder N levels above it. So no tool has to be given the user's names.

link_workdir() {
  local level=0 folder=$scratch/$app_folder/$workdir
  rmdir "$work" && ln -s "$folder" "$work" && mkdir -p levels || return
  while ln -sfn "$folder" "levels/$((level++))" && [[ ! $folder -ef $app_folder ]]; do folder=${folder%/*}; done
}

# Sets $folder and $pattern to where one of the task's outputs lies.
locate() {
  local level=0
  pattern=$1
  while [[ $pattern == ../* ]]; do pattern=${pattern#../} level=$((level + 1)); done
  folder=levels/$level
}

# The source may hold results of an earlier run, and lack the folders for new ones.
make_room() {
  local each folder pattern
  for each in "${given[@]}"; do rm -rf -- "${work:?}/$each" || return; done
  for each in "${outputs[@]}"; do
    locate "$each"
    [[ -d $folder/$pattern ]] || rm -f -- "$folder/$pattern" || return
    pattern=/${pattern%%[*?[]*}
    mkdir -p -- "$folder/${pattern%/*}" || return
  done
}

copy_inputs_above() {
  local level
  [[ -d layout/.roost-above ]] || return 0
  for level in layout/.roost-above/*; do
    cp -RL --reflink=auto "$level/." "levels/${level##*/}/" || return
  done
  rm -rf layout/.roost-above
}

list_app() {
  find "$app_folder" -mindepth 1 -path "$app_folder/roost_worker" -prune -o -printf '%p\t%T@ %s %i\0' | LC_ALL=C sort -z
}

# Leaves only what the task has written, so that nothing else can pass for an output.
remove_unwritten() {
  list_app | LC_ALL=C comm -z -12 - logs/before | sed -z 's/\t[^\t]*$//' | LC_ALL=C sort -zr >logs/unwritten
  xargs -0 rm -df -- <logs/unwritten 2>/dev/null
  mkdir -p "$app_folder/$workdir"
}
