#!/bin/bash
# Only a launch puts a link in use, and only a variable that can change ties a newcomer to it.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && user right
library counter counter.o
library left --plugin -- left.o -lcounter && library right right.o -lcounter
cat >other.c <<'EOF'
#include <sys/mman.h>
int cudaFree(void *);
int start(void) { return cudaFree(0); }
int lock(void) { return mlockall(MCL_FUTURE), 0; }
EOF
gcc -shared -fPIC other.c -o libother.so "${SHARED_CUDART[@]}"
plain_program host
for version in 12 13; do
  for first in start "start lock"; do
    read -ra steps <<<"$first"
    SPY_CUDA=$version registers "driver: count counter_kernel left_kernel right_kernel" ./host +other "${steps[@]}" +left +right left right
    silent
  done
  SPY_CUDA=$version registers "image: count counter_kernel left_kernel; late: right_kernel over count" ./host +left left +right right
done
RDCLINK_DEBUG=1 counts "0 1 2 3" ./host +other start +left +right left right left
says "libright.so joins the load-time link"

unit pure <<<'__device__ int unrelated; __device__ int answer() { return 42; }'
library pure pure.o
for side in left right; do user $side answer && library $side --plugin -- $side.o -lpure; done
registers "image: left_kernel unrelated; image: right_kernel" ./host +left left +right right
silent
computes "42 42" ./host +left left +right right

# An image without its dead code goes out of date. The driver gets only what can link.
unit dead <<<'__device__ int nowhere(); __global__ void dead(int *out) { *out = nowhere(); }'
library counter --no-image -- counter.o dead.o
program run -lcounter 2>/dev/null
counter -DSTEP=10 && library counter --no-image -- counter.o dead.o
[[ $(spy ./run counter 2>&1) == *"lacks the code of ['_Z4deadPi']" ]] || fail "the dead kernel was linked"
says "module _" nowhere
RDCLINK_STALE=quiet computes 10 ./run counter
