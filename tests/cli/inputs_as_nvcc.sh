#!/bin/bash
# What nvcc links, rdclink links.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && user right && plain_program host

# Objects that were linked in part, with and without their device link.
"$NVCC" -arch=sm_90 -dlink -Xcompiler -fPIC counter.o left.o -o linked.o
ld -r counter.o left.o linked.o -o all.o && ar rcs libvendor.a all.o
works program run -rdynamic -Wl,-u,left libvendor.a && silent
computes "1 2" ./run left counter
"$NVCC" -arch=sm_90 -Xcompiler -fPIC -r counter.o left.o -o part.o
works program run -rdynamic part.o right.o && silent
same "count counter_kernel(int*) left_kernel(int*) next_count() right_kernel(int*)" "$(image_symbols run)"
computes "1 2 3" ./run left counter right
library part part.o && library right right.o -lpart
counts "1 2 3" ./host +right left counter right

# Host code picks the kernel of one file only on a newer GPU.
both=(-gencode=arch=compute_{90\,code=sm_90,100a\,code=sm_100a})
unit common "${both[@]}" <<<'RUN(common, 7)'
unit newer "${both[1]}" <<<'RUN(newer, 8)'
works rdclink wrap "$NVCC" "${both[@]}" common.o newer.o host.o -Xlinker -E -o run
says "not every module has code for sm_90" newer.cu
computes 7 ./run common
program run -rdynamic common.o newer.o 2>/dev/null
same "sm_90, sm_100a" "$(image_archs run)"

# The driver defines this function.
unit loop <<<'__global__ void body(cudaGraphConditionalHandle again) { cudaGraphSetConditional(again, 0); }
void start() { body<<<1, 1>>>(0); } RUN(loop, 7)'
for option in -w --no-image; do
  [[ $option == -w ]] && options=() || options=("$option")
  works library loop "${options[@]}" -- loop.o -Wl,-z,defs && silent
  works rdclink check libloop.so && silent
  computes 7 ./host +loop loop
done
# And no name is taken for one of the driver's by its looks.
unit odd <<<'extern "C" __device__ int __odd(); RUN(odd, __odd())'
works library odd odd.o
says "undefined device symbol: __odd"
