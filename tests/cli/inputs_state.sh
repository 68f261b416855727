#!/bin/bash
# The code tells what is state and what the device runtime defines. Names tell nothing.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

# stateful ANSWER NAME [FLAG...] <SOURCE
stateful() {
  cu "${@:2}"
  works rdclink inspect --json "$2.o"
  says "\"stateful\": $1"
}
stateful true flag <<<'namespace app::cuda { __device__ bool failed; }'
stateful true lookalike <<<'__device__ int __cudart_total, constinit_value;'
stateful true in_function <<<'__device__ int next() { static int n = 5; return ++n; }'
stateful true in_inline <<<'inline __device__ int &n() { static int n; return n; } __device__ int peek() { return n(); }'
stateful true escapes <<<'static __device__ int n = 1; __device__ int *where() { return &n; }'
stateful true by_host <<<'static __constant__ int n[2]; __device__ int get(int i) { return n[i]; }
void set(int *from) { cudaMemcpyToSymbol(n, from, 8); }'
stateful true managed <<<'static __managed__ int n; __device__ int get() { return n; } void set() { n = 2; }'
# Another file can give this to cudaMemcpyToSymbol.
stateful true open_const <<<'extern const __device__ int squares[3] = {0, 1, 4};'
written='static __device__ int n[2] = {1, 2}; __device__ int next(int i) { return n[i]++; }'
stateful true without_ptx -gencode=arch=compute_80,code=sm_80 <<<"$written"
stateful true only_ptx -arch=compute_90 <<<"$written"

fixed='#include <cassert>
#include <cstdio>
#include <cuda/std/utility>
const __device__ int squares[3] = {0, 1, 4};
static __constant__ int cubes[3] = {0, 1, 8};
struct shape { __device__ virtual int sides() { return 3; } };
__device__ int look_up(int i, shape *place) {
  assert(i);
  printf("%d", i);
  *place = shape();
  return squares[i] + cubes[i] + sinf(i);
}'
stateful false tables <<<"$fixed"
stateful false tables_debug -G <<<"$fixed"
stateful false tables_sass -gencode=arch=compute_90,code=sm_90 <<<"$fixed"
stateful false only_read <<<'static __device__ int primes[3] = {2, 3, 5};
inline __device__ int odd(int i) { static const int odds[3] = {1, 3, 5}; return odds[i]; }
__device__ int prime(int i) { return primes[i] + odd(i); }'

for name in cuda_scale cnpScale __scale; do
  cu "call$name" <<<"extern \"C\" __device__ int $name(int); __global__ void call(int *out) { *out = $name(2); }
void start() { call<<<1, 1>>>(0); }"
  fails library caller -Wl,-z,defs "call$name.o"
  says "undefined device symbol: $name"
done
cu scale <<<'extern "C" __device__ int cuda_scale(int x) { return 3 * x; }'
library scale scale.o
works library caller -Wl,-z,defs callcuda_scale.o -lscale && silent
works rdclink inspect libcaller.so
never_says cuda_device_runtime

# A user's file may have the name of the device runtime's.
cu cuda_device_runtime <<<'__device__ int answer() { return 42; }'
user one answer
program run -rdynamic one.o cuda_device_runtime.o
computes 42 ./run one
