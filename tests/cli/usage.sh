#!/bin/bash
# Help, the version, and the exit status of wrong usage.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

works rdclink --help
for command in run link pack wrap group check doctor inspect why cache --cmake-include; do says "rdclink $command"; done
works rdclink link --help
says Usage:
works rdclink --version
[[ $(cat out) =~ ^rdclink\ [0-9]+\.[0-9]+\.[0-9]+$ ]] || fail "no version"
[[ -f $(rdclink --cmake-include) ]] || fail "no CMake file"

wrong() { exits 2 rdclink "${@:2}" && says "$1" "see rdclink --help"; }
wrong "no command"
wrong "unknown command frob" frob
wrong "no inputs" link -o x.o
wrong "needs -o" link a.o
wrong "unknown option --frob" link --frob -o x.o a.o
wrong "unknown architecture sm_x" link -arch=sm_x -o x.o a.o
wrong "-arch needs a value" link -o x.o a.o -arch
wrong "--depfile needs a value" link -o x.o a.o --depfile
wrong "-c does not apply" link -c -o x.o a.o
wrong "--library" pack -o x.o a.o
wrong "needs a command" wrap
wrong "needs a command" run
wrong "unknown option --frob" run --frob make
wrong "unknown option --frob" wrap --frob g++ a.o
wrong "needs a program" check
wrong "--arch needs" check --arch fast a.out
wrong "unknown option --frob" doctor --frob
wrong "--timeout needs" doctor --timeout 0
wrong "--nvcc needs a value" doctor --nvcc
wrong "only one of" inspect --json --dot a.o
wrong "needs a symbol and a file" why f
wrong "stats or clear" cache
