#!/bin/bash
# A plugin can use what a program owns, or a library whose device link is in another, "final" one.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

unit owner <<'EOF'
__device__ int count;
__constant__ int factor = 7;
__shared__ int tile[64];
__device__ int next_count() { return ++count; }
RUN(owner, (((volatile int *)tile)[threadIdx.x] = next_count(), tile[0]))
extern "C" API int set() { const int value = 8; return cudaMemcpyToSymbol(factor, &value, sizeof value); }
__device__ int scaled(int x) { return x * factor; }
EOF
unit late <<<'__device__ int next_count(), scaled(int); extern __shared__ int tile[64];
RUN(late, (((volatile int *)tile)[63 - threadIdx.x] = scaled(next_count()), tile[63]))'
library late late.o 2>/dev/null
program app owner.o -rdynamic
computes "1 14 0 24 4" ./app owner +late late set late owner
program app owner.o -rdynamic "${SHARED_CUDART[@]}"
works rdclink check app liblate.so && silent
counts "1 2 3" ./app owner +late owner owner
registers "image: count factor owner_kernel; late: factor late_kernel over count" ./app owner +late late
computes "1 14 0 24 4" ./app owner +late late set late owner

# Shared memory alone is a reason to take a dependency's module.
plain_program host
unit tiles <<<'__shared__ int tile[64]; RUN(tiles, (((volatile int *)tile)[threadIdx.x] = 1, tile[0]))'
unit user <<<'extern __shared__ int tile[64]; RUN(user, (((volatile int *)tile)[63 - threadIdx.x] = 7, tile[63]))'
library tiles tiles.o && library user user.o -Wl,--no-as-needed -ltiles
registers "driver: tiles_kernel user_kernel" ./host +user user
computes "1 7" ./host +user tiles user

user left && user right
final_by_nvcc() {
  "$NVCC" -arch=sm_90 -Xcompiler=-fPIC -dlink counter.o -o final.o
  plain_library final final.o -lcounter "${SHARED_CUDART[@]}"
}
final_by_rdclink() { library final --resolve -- -Wl,--no-as-needed -lcounter; }
for final in final_by_nvcc final_by_rdclink; do
  counter "${VISIBLE[@]}" && plain_library counter counter.o "${SHARED_CUDART[@]}"
  $final
  plain_program host -lfinal -lcounter
  library left --plugin -- left.o -lcounter && library right right.o -lcounter
  counts "1 2 3 4 5" ./host counter +left left +right right left counter
  counts "1 2 3" ./host +right +left right left counter
  silent
  works rdclink check host libleft.so libright.so && silent
done

# From CUDA 13 on, a variable's host side is hidden unless the build says otherwise.
[[ ! -e $CUDA_LIB/libcudart.so.12 ]] || exit 0
counter && plain_library counter counter.o "${SHARED_CUDART[@]}"
final_by_nvcc
library left --plugin -- left.o -lcounter
counts "1 error 2" ./host counter +left left counter
says "the kernels of libleft.so will fail" "count" "does not export it"
fails rdclink check host libleft.so && says "does not export it"
