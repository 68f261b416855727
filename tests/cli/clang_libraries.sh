#!/bin/bash
# Objects in clang's new offload format link across libraries, alone and with nvcc's.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"
# shellcheck source=tests/fixtures/clang.sh
. "$TESTS/fixtures/clang.sh"

by_clang counter && by_clang user left && user right
library counter counter.o && library left left.o -lcounter && library right right.o -lcounter
program run -lleft -lright && plain_program plain -lleft -lright
registers "image: count counter_kernel left_kernel right_kernel" ./run left
registers "driver: count counter_kernel left_kernel right_kernel" ./plain left
for each in run plain; do counts "1 2 3 4" ./$each counter left right left && silent; done
works rdclink check --arch sm_90 run && silent
works rdclink inspect libcounter.so && says "module counter.cu in libcounter.so: sm_90" "defines variable count"
# Without companions, the libraries' own copies serve.
rm ./*.rdc.a
works program stripped -lleft -lright && silent
counts "1 2 3" ./stripped counter left right
# A program that is alone, with the static cudart.
program whole -rdynamic counter.o left.o right.o
computes "1 2 3" ./whole counter left right

# clang's code calls nvcc's, through to a managed variable, which clang cannot declare.
unit shift <<<'__managed__ int offset = 10; __device__ int next_count(); __device__ int shifted() { return next_count() + offset; }
extern "C" API int shift() { return offset = 20; }'
by_clang user top shifted
library joint top.o shift.o -lcounter && program mixed -ljoint
registers "image: count counter_kernel offset top_kernel" ./mixed top
computes "1 12 20 23" ./mixed counter top shift top

# Constants, static kernels, a function that no index of its archive shows, and code for a debugger.
by_clang unit scale --offload-arch=sm_80 <<'EOF'
__constant__ int factor = 2;
__global__ void seven(int *out) { *out = 7; }
static __global__ void local(int *out) { *out = factor; }
extern "C" API int mine() { return result_of(local); }
extern "C" API int triple() { const int three = 3; return -cudaMemcpyToSymbol(factor, &three, sizeof three); }
EOF
by_clang cu pure --offload-arch=sm_80 <<<'__device__ int answer() { return 42; }'
by_clang unit scaled --offload-arch=sm_80 -O0 -g <<'EOF'
extern __constant__ int factor;
__device__ int answer();
__global__ void seven(int *out);
RUN(scaled, answer() * factor + threadIdx.x)
extern "C" API int theirs() { return result_of(seven); }
extern "C" API int peek() { int seen = -1; cudaMemcpyFromSymbol(&seen, factor, sizeof seen); return seen; }
EOF
ar rcs libpure.a pure.o
library scale scale.o && library scaled scaled.o -lpure -lscale
works program scaling -lscaled && silent
same "sm_80, sm_90" "$(image_archs libscale.so)"
registers "image: factor local scaled_kernel seven" ./scaling scaled
computes "84 2 2 7 0 126 3 3" ./scaling scaled mine peek theirs triple scaled mine peek
RDCLINK_CACHE_DIR=$PWD/empty works rdclink link -v -o image.o scaled.o scale.o pure.o && says " -g "
works rdclink link -v -o image.o scale.o && never_says " -g "

# Two sources with the same device code. Their inline variable is one, though no host code names it.
for name in twin1 twin2; do
  by_clang unit $name <<<"inline __device__ int calls = 10; template <class T> __global__ void bump(T *out) { *out = ++calls; }
extern \"C\" API int $name() { return result_of(bump<int>); }"
  library $name $name.o -Wl,--gc-sections
done
plain_program twins -ltwin1 -ltwin2
registers "driver: void bump<int>" ./twins twin1 twin2
computes "11 12 13" ./twins twin1 twin2 twin1

# The address of a template's kernel is no function pointer, so it brings no library into a link.
by_clang unit caller <<<'__device__ int (*hook)(); RUN(caller, hook ? hook() : 5)'
library caller caller.o -Wl,--no-as-needed -ltwin1 && plain_program apart -lcaller
registers "image: caller_kernel hook; image: void bump<int>" ./apart caller twin1

# Two files whose static kernels get one name must not become one.
for number in 1 2; do
  by_clang unit same -cuid=same <<<"static __global__ void local(int *out) { *out = $number; }
extern \"C\" API int same$number() { return result_of(local); }"
  mv same.o same$number.o && library same$number same$number.o
done
program same -lsame1 -lsame2
registers "image: local; image: local" ./same same1 same2
computes "1 2" ./same same1 same2
# clang 19 names them after the file itself.
if [[ $(nm same1.o | grep -o 'entry\..*local.*') == $(nm same2.o | grep -o 'entry\..*local.*') ]]; then
  fails program clash same1.o same2.o && says "duplicate device symbol: local(int*)" -fuse-cuid=random
fi
