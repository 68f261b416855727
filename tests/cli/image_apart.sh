#!/bin/bash
# A library without an image that shares nothing stays out of another where it would do harm.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

# Each gives 1 and 2, with the second library linked by the driver.
apart() {
  works program run -rdynamic "$@" && silent
  registers "driver: two_kernel; image: $IMAGE" ./run one two
  silent
  works rdclink check run && silent
  computes "1 2" ./run one two
}
side() {
  cu "$1" "${@:3}" <<EOF
#include "case.h"
$2
__global__ void $1_kernel(int *out) { *out = value(); }
extern "C" API int $1() { return result_of($1_kernel); }
extern "C" API int $1_version() {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, $1_kernel);
  return attributes.ptxVersion;
}
EOF
}

side one '__device__ int value() { return 1; }'
side two '__device__ int value() { return 2; }'
library one --no-image -- one.o && library two --no-image -- two.o
IMAGE=one_kernel apart -lone -ltwo

for flags in -arch=sm_80 -gencode=arch=compute_80,code=sm_90; do
  side two 'static __device__ int value() { return 2; }' $flags
  library two --no-image -- two.o
  IMAGE=one_kernel apart one.o -ltwo
  computes "90 80" ./run one_version two_version
done

side one '__constant__ int first[9000] = {1}; static __device__ int value() { return first[threadIdx.x]; }'
side two '__constant__ int second[9000] = {2}; static __device__ int value() { return second[threadIdx.x]; }'
library two --no-image -- two.o
program run -rdynamic one.o -ltwo
registers "driver: second two_kernel; image: first one_kernel" ./run one two
computes "1 2" ./run one two

# Where they do share, the link names the module and the cure.
pure 42 -arch=sm_80 && user asking answer
library pure pure.o
works program run asking.o -lpure
says "pure.cu in libpure.so was compiled for compute_80" asking.cu "hint: build libpure.so for sm_90 too"

# A function's address may cross.
cu maker -arch=sm_80 <<<'__device__ int three() { return 3; } __global__ void make(int (**to)()) { *to = three; }'
cu caller <<<'__global__ void call(int (**from)(), int *out) { *out = (*from)(); }'
library maker maker.o
works program run caller.o -lmaker
says "maker.cu in libmaker.so was compiled for compute_80"
