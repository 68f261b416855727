#!/bin/bash
# Plugins may each have a kernel, an inline function or a hook of one name.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

plain_program host
counter && library counter counter.o
for side in left right; do
  unit $side <<EOF
__device__ int next_count();
__global__ void step(int *out) { *out = next_count() + ${#side} * threadIdx.x; }
extern "C" API int $side() { return result_of(step); }
EOF
  library $side --plugin -- $side.o -lcounter
done
registers "image: count counter_kernel step; late: step over count" ./host +left +right left right
silent
counts "1 2 3" ./host +left +right left right left

for pair in left:100 right:200; do
  side=${pair%:*}
  unit "$side" <<<"__device__ int next_count(); inline __noinline__ __device__ int base() { return ${pair#*:} + threadIdx.x; } RUN($side, base() + next_count())"
  library "$side" --plugin -- "$side.o" -lcounter
done
registers "image: count counter_kernel left_kernel; late: right_kernel over count" ./host +left +right left right
computes "101 202" ./host +left +right left right

# Each plugin's kernel gets its own hook, through the library's function.
unit core <<<'__device__ int hook(), calls; __device__ int with_hook() { return hook() + ++calls; }'
library core core.o
for n in 1 2; do
  unit p$n <<<"__device__ int with_hook(); __device__ int hook() { return ${n}00; } RUN(p$n, with_hook())"
  library p$n --plugin -- p$n.o -lcore
done
registers "image: calls p1_kernel; late: p2_kernel over calls" ./host +p1 p1 +p2 p2
silent
computes "101 202 103" ./host +p1 p1 +p2 p2 p1

# The library's own kernel cannot tell who asks.
unit core <<<'__device__ int hook(); RUN(core, hook())'
library core core.o
for n in 1 2; do
  cu p$n <<<"__device__ int hook() { return ${n}00; }"
  library p$n --plugin -- p$n.o -lcore
done
registers "image: core_kernel" ./host +core +p1 core
silent
registers "" ./host +p1 +p2 core
says "the kernels of libcore.so will fail" "hook()" libp1.so libp2.so
computes "100 error" ./host +p1 core +p2 core
fails rdclink check host libp1.so libp2.so
says "hook()"

# Each of two libraries runs its own kernel, though the first is global and has one of that name.
for side in left right; do
  unit $side "${VISIBLE[@]}" <<EOF
__device__ int next_count();
__global__ void step(int *out) { *out = next_count() + ${#side}00; }
extern "C" API int $side() { return result_of(step); }
EOF
  library $side $side.o -lcounter
done
registers "driver: count counter_kernel step; late: step over count" ./host ^left +right left right
computes "401 502" ./host ^left +right left right
