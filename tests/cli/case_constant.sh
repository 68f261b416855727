#!/bin/bash
# The case constant builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case constant "image: consume factor"
absent ON/libprovider.a
same "libconsumer.rdc.a libprovider.rdc.a" "$(cd ON && echo *.rdc.a)"
same "consume(int*) factor scale(int)" "$(image_symbols ON/CMakeFiles/run.dir/cmake_device_link.o)"

# The static build keeps its runtime and its flags, and has no trace of sharing.
[[ $(dynamic NEEDED OFF/run) != *cudart* ]] || fail "the static build has a shared cudart"
works cat OFF/build.ninja
never_says hidden-visibility
same "" "$(dynamic RUNPATH OFF/run)"

if has_gpu && have compute-sanitizer; then
  works compute-sanitizer --error-exitcode 1 --leak-check full ON/run
  says ok "0 errors"
fi
