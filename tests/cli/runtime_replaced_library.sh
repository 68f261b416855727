#!/bin/bash
# An image is used only while every library has the device code that it was linked from.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

usual_chain
all="count counter_kernel left_kernel"
registers "image: $all" ./run left

echo 'int host_only_change(void) { return 1; }' | gcc -fPIC -c -xc - -o extra.o
library counter counter.o extra.o
registers "image: $all" ./run left
silent
computes 1 ./run left

expect_stale() {
  registers "driver: $1" ./run left
  says libcounter.so relink
  same 1 "$(wc -l <out)"
  computes "$2" ./run left
}
counter -DSTEP=10
library counter counter.o
expect_stale "$all" 10

registers "driver: $all" env RDCLINK_STALE=quiet ./run left
silent
fails env RDCLINK_STALE=fatal ./run left
says libcounter.so "RDCLINK_STALE is fatal"

# An added module counts. The same code under a new id does not.
counter && user added
library counter counter.o added.o
expect_stale "added_kernel $all" 1
echo '__device__ int answer() { return 42; }' >edited.cu
build_edited() { "$NVCC" -dc -arch=sm_90 -Xcompiler=-fPIC edited.cu && library counter counter.o edited.o; }
build_edited && program run -lleft
before=$(rdclink inspect --json edited.o | grep '"id"')
sed -i '1i int on_the_host() { return 2; }' edited.cu && build_edited
[[ $(rdclink inspect --json edited.o | grep '"id"') != "$before" ]] || fail "the edit kept the id"
works rdclink check run && silent
registers "image: $all" ./run left
silent

# A removed module.
library counter counter.o added.o
program run -lleft
library counter counter.o
expect_stale "$all" 1

# Nor does a new dependency, while no device code uses it.
pure
library pure pure.o
program run -lleft
library counter counter.o -lpure
registers "image: $all" ./run left
silent
