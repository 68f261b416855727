#!/bin/bash
# The same with plain function pointers, which cannot be found and replaced once they exist.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"
# shellcheck source=tests/fixtures/callbacks.sh
. "$TESTS/fixtures/callbacks.sh"

solver && library solver solver.o && program run -lsolver
for kind in constant shared cases heavy frame; do
  plain "$kind" "$kind" && library "$kind" --plugin -- "$kind.o" -lsolver
  computes "7 42 7" ./run solver "+$kind" "$kind" solver
  works rdclink check run "lib$kind.so" && silent
done

# Old pointers go on working, and their constants stay live.
plain second constant && library second --plugin -- second.o -lsolver
model object cases && library object --plugin -- object.o -lsolver
steps=(solver +heavy heavy +constant constant +second second +object object retune_constant constant second heavy retune solver)
computes "7 42 42 42 42 0 43 42 42 0 12" ./run "${steps[@]}"
works rdclink check run libheavy.so libconstant.so libsecond.so libobject.so && silent

# Nothing has read the first plugin's pointer yet, so it can still move.
computes "7 42 42 42" ./run solver +cases +shared +object cases shared object
SPY_COUNTS=steps spy ./run solver +cases +shared cases shared >/dev/null
silent
same 1 "$(spied link)"

# Once it has, the newcomer is refused, and the rest goes on.
for kind in cases shared; do
  SPY_COUNTS=steps spy ./run solver "+$kind" "$kind" +object >/dev/null
  says "the kernels of libobject.so will fail" "a plain pointer that exists already" "${kind}_function(int) of lib$kind.so" "hint: make that function virtual"
  fails rdclink check run "lib$kind.so" libobject.so && says "${kind}_function(int)"
  computes "7 42 error 42 7" ./run solver "+$kind" "$kind" +object object "$kind" solver
done
plain cases cases -Xptxas=--disable-optimizer-constants && library cases --plugin -- cases.o -lsolver
computes "7 42 42 42" ./run solver +cases cases +object object cases

# A pointer of the library itself, into an image and into a load-time link.
library solver solver.o constant.o
program run -lsolver && plain_program host
library object --plugin -- object.o -lsolver
computes "42 42 0 43" ./run constant +object object retune_constant constant
library solver --no-image -- solver.o constant.o
computes "42 42 0 43" ./host +solver constant +object object retune_constant constant
