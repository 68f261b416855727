#!/bin/bash
# On a full disk ptxas and nvlink write what fits, and exit with 0. None of that enters the cache.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

lto=('-gencode=arch=compute_90,code=[sm_90,lto_90,compute_90]')
counter "${lto[@]}" && user left next_count "${lto[@]}"
fake_toolkit
# cuts TOOL: while the file `full` names a pattern for its words, its output ends after one block.
cuts() {
  # shellcheck disable=SC2016
  forwarder "toolkit/bin/$1" true "$(printf '%q "$@" || exit\n[[ $* != $(cat %q) ]] || truncate -s 512 "${@: -1}"' "$CUDA_ROOT/bin/$1" "$PWD/full")"
}
cuts nvlink && cuts ptxas
link=(rdclink link -arch=sm_90 counter.o left.o)
for case in ':*.cubin' '-dlto:*-emit-ptx*' '-dlto:*input -o output' '-dlto:*.cubin'; do
  read -ra options <<<"${case%%:*} --lto-parts 9"
  rm -rf .cache && echo nothing >full
  works "${link[@]}" "${options[@]}" --no-cache -o clean.o
  echo "${case#*:}" >full
  if [[ $case == *.cubin ]]; then
    fails "${link[@]}" "${options[@]}" -o cut.o && says "cut off"
    absent cut.o
  else
    works "${link[@]}" "${options[@]}" --time -o whole.o && says "not in parts"
  fi
  echo nothing >full
  works "${link[@]}" "${options[@]}" -o later.o
  cmp clean.o later.o
done
