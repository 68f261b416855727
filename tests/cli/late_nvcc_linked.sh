#!/bin/bash
# A library or plugin is bound to the exported variables of a library that nvcc linked.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

scale() {
  echo "#include \"case.h\"
__device__ int count;
__constant__ int step = $1;
__device__ int next_count() { return count += step; }
__global__ void counter_kernel(int *out) { *out = next_count(); }
extern \"C\" API int counter() { return result_of(counter_kernel); }" >counter.cu
  "$NVCC" -dc -arch=sm_90 -Xcompiler=-fPIC -I"$TESTS/cases" "${VISIBLE[@]}" counter.cu
  "$NVCC" -dlink -arch=sm_90 -Xcompiler=-fPIC counter.o -o link.o
  plain_library counter counter.o link.o "${SHARED_CUDART[@]}"
}
scale 1 && user left && user right
works library left left.o -lcounter && silent
works library right --plugin -- right.o -lcounter && silent
plain_program host
registers "image: count counter_kernel step; late: left_kernel step over count; late: right_kernel step over count" ./host +left +right left right
silent
counts "1 2 3 4" ./host +counter counter +left left +right right counter

program run -lleft
registers "image: count counter_kernel left_kernel step" ./run left
counts "1 2 3" ./run left +right right counter

scale 10
works ./host +left
says "the kernels of libleft.so will fail" "relink libleft.so"
computes "error 10" ./host +left left counter
