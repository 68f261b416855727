#!/bin/bash
# The case lto builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ $(cmake --version) != *" 3.2"[234].* ]] || { skip "device LTO needs CMake 3.25" && exit 77; }
check_case lto "image: consume factor"
# Only LTO can inline a function of another module.
for shared in ON OFF; do
  holder=$shared/run
  [[ $shared == OFF ]] || holder=ON/libconsumer.so
  works image_symbols $holder
  says consume
  never_says scale
done
