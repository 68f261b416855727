#!/bin/bash
# A library with RDC and no device link, built without rdclink, joins the program's image.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
plain_library counter counter.o "${SHARED_CUDART[@]}"
library left left.o -lcounter
program run -lleft
all="count counter_kernel left_kernel"
registers "image: $all" ./run left
silent
computes "1 2" ./run left counter
works rdclink check run && silent
plain_program plain -lleft
registers "driver: $all" ./plain left
computes "1 2" ./plain left counter

# It has no table, so its replacement shows in the fatbin that it registers.
source=$(cat "$TESTS/fixtures/counter.cu")
for step in 1 10; do
  echo "${source/STEP 1/STEP $step}" >counter.cu
  "$NVCC" -dc -arch=sm_90 -Xcompiler=-fPIC -I"$TESTS/cases" counter.cu
  plain_library counter counter.o "${SHARED_CUDART[@]}"
  ((step != 1)) || { library left left.o -lcounter && program run -lleft; }
done
registers "driver: $all" ./run left
says libcounter.so relink
computes "10 20" ./run left counter
fails rdclink check run
says "out of date"
