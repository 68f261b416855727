#!/bin/bash
# A late link finds the one copy of a variable, whatever has become of the link that should have it.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

plain_program host
user left && user right && user third
# None of this library's kernels uses the variable, so its link drops that.
unit counter <<<'__device__ int count; __device__ int next_count() { return ++count; } RUN(idle, 1)'
library counter counter.o
for name in left right third; do library $name $name.o -lcounter; done
SPY_DROPS=count counts "1 1 2 3 4" ./host +counter idle +left left +right right +third third left
silent

# A late link lends its own variables in turn.
counter && library counter counter.o
unit middle <<<'__device__ int own, next_count(); __device__ int next_own() { return ++own; }
  RUN(middle, next_count() * 0 + next_own())'
user top next_own
library middle middle.o -lcounter && library top top.o -lmiddle
SPY_COUNTS=own counts "1 1 2 3" ./host +counter counter +middle middle +top top middle

# A driver that loads eagerly may have loaded an image that no launch has named, so it stays as it is.
library left left.o -lcounter && library right right.o -lcounter
library first --plugin -- left.o -lcounter
pure && user lone answer && library lone lone.o pure.o
steps=(./host +lone lone +first +right right left)
registers "driver: count counter_kernel left_kernel right_kernel; image: lone_kernel" "${steps[@]}"
SPY_EAGER=1 registers "image: count counter_kernel left_kernel; image: lone_kernel; late: right_kernel over count" "${steps[@]}"

# A late binary's own copy of an archive's variable leads to the one in use.
unit tally <<<'__device__ int count; __device__ int next_count() { return ++count; }
extern "C" API int set() { const int ten = 10; return cudaMemcpyToSymbol(count, &ten, sizeof ten); }'
user early && user later
library early early.o tally.o && library later later.o tally.o -Wl,--no-as-needed -learly
counts "1 0 11 12" ./host +early early +later set early later
