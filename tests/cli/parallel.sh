#!/bin/bash
# Architectures link side by side, within --threads and the jobserver.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter -arch=compute_75
# shellcheck disable=SC2016
fake_toolkit 'mkdir "$HERE/running/$$"; sleep 0.5; ls "$HERE/running" | wc -l >>"$HERE/seen"; sleep 0.1; rmdir "$HERE/running/$$"'
mkdir running
link="rdclink link --no-cache -o image.o counter.o -arch=compute_75 -code=sm_75,sm_80,sm_86,sm_90"
at_once() {
  : >seen
  works "${@:2}"
  same "$1" "$(sort -n seen | tail -n 1)"
}
read -ra words <<<"$link"
at_once 1 "${words[@]}" --threads 1
at_once 4 "${words[@]}" --threads 4

printf 'lent:\n\t+%s --threads 4\nwithheld:\n\t%s --threads 4\n' "$link" "$link" >Makefile
at_once 3 make -j3 lent
never_says jobserver
[[ $(make --version) == *" 4."[0-3]* ]] && at_once 1 make -j3 withheld

# As Ninja and newer makes offer it. The token must come back.
mkfifo tokens
exec 7<>tokens
printf + >&7
at_once 2 env "MAKEFLAGS=-j2 --jobserver-auth=fifo:$PWD/tokens" "${words[@]}" --threads 4
read -r -t 1 -N 1 -u 7 token
same + "$token"
