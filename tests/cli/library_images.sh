#!/bin/bash
# A library gets the image that nvcc would give it, if it links by itself or its build asks for one.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && plain_program host
cu spare <<<'__device__ int absent(); __global__ void spare(int *out) { *out = absent(); }'
for i in 1 2 3; do cu table$i <<<"__constant__ int table${i}[6000] = {7}; __device__ int look$i() { return table${i}[threadIdx.x]; }"; done
ar rcs libtables.a table?.o && user looking look1
lone() { rdclink wrap g++ -shared -o liblone.so "$@" "${SHARED_CUDART[@]}"; }
lone counter.o spare.o 2>/dev/null
same "count counter_kernel(int*)" "$(image_symbols liblone.so)"
works rdclink check liblone.so && silent
works lone looking.o libtables.a && silent
"$NVCC" -dlink -arch=sm_90 looking.o libtables.a -o theirs.o
same "$(image_symbols theirs.o)" "$(image_symbols liblone.so)"
computes 7 ./host +lone looking

# Host code without RDC may name any kernel, and then nvcc drops none.
cu idle <<<'__global__ void by_address() {}'
lone counter.o idle.o host.o
"$NVCC" -dlink -arch=sm_90 counter.o idle.o host.o -o theirs.o
same "$(image_symbols theirs.o)" "$(image_symbols liblone.so)"
[[ $(image_symbols liblone.so) == *by_address* ]] || fail "a kernel was dropped"

# One that needs another gets none, so a chain does not grow. Code that is dropped needs nothing.
library counter counter.o
library left left.o -lcounter
! has_image libleft.so || fail "a chain repeats its code"
unit idle <<<'__device__ int next_count(); __global__ void unused() { next_count(); } RUN(idle, 5)'
rdclink wrap g++ -shared -o libidle.so idle.o -L. -lcounter "-Wl,-rpath,$PWD" "${SHARED_CUDART[@]}"
same "idle_kernel(int*)" "$(image_symbols libidle.so)"
same libcounter.so "$(dynamic NEEDED libidle.so | cut -d ' ' -f 1)"
program run -lidle
same "" "$(image_symbols run)"
computes "5 1" ./run idle counter

# A launch from another file shows only to nvlink.
cu kernel <<<'__device__ int next_count(); __global__ void far(int *out) { *out = next_count(); }'
unit launch <<<'__global__ void far(int *); extern "C" API int launch() { return result_of(far); }'
works program run -rdynamic kernel.o launch.o -lcounter && silent
counts "1 2" ./run launch counter

# A device link of the build's own, device LTO and Python ask for one.
rdclink-nvcc -dlink -arch=sm_90 left.o -o left_link.o
library asked left.o left_link.o -lcounter
same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols libasked.so)"
registers "image: count counter_kernel left_kernel" ./host +asked left
user optimized next_count -dlto
library optimized -dlto -- optimized.o -lcounter
has_image liboptimized.so
works rdclink inspect liboptimized.so
never_says cuda_device_runtime
echo 'void *PyInit_module(void) { return 0; }' | gcc -xc -c -fPIC - -o entry.o
rdclink wrap g++ -shared left.o entry.o -L. -lcounter "-Wl,-rpath,$PWD" -o module.abi3.so "${STATIC_CUDART[@]}"
has_image module.abi3.so
counts "1 2" ./host +./module.abi3.so left counter

library counter --no-image -- counter.o
! has_image libcounter.so || fail "--no-image gave an image"
registers "driver: count counter_kernel" ./host +counter counter
rdclink run --no-image g++ -shared counter.o -o librun.so "${STATIC_CUDART[@]}"
! has_image librun.so || fail "run --no-image gave an image"

# LTO must not fold a variable that a later binary writes, or lose one that only that uses.
unit scaled -dlto <<<'__device__ int scale = 3; RUN(scaled, 7 * scale)'
unit tuning <<<'extern __device__ int scale; RUN(tuning, scale = 5)'
library scaled -dlto -- scaled.o
library tuning tuning.o -lscaled
[[ $(image_symbols libscaled.so) == *scale\ * ]] || fail "the variable was folded"
computes "21 5 35" ./host +scaled scaled +tuning tuning scaled

# Two libraries with the same device code, byte for byte, are both in the image.
for name in one two; do
  unit $name <<EOF
template <class T> __device__ T count;
template <class T> __global__ void tick(int *out) { *out = ++count<T>; }
extern "C" API int $name() { return result_of(tick<int>); }
EOF
  library $name $name.o
done
program run -lone -ltwo
registers "image: count<int> void tick<int>" ./run one two
computes "1 2" ./run one two
