#!/bin/bash
# Each undefined symbol is named in one run, with its users and its likely cause.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

cu caller <<'EOF'
#include "case.h"
__device__ int next_cont();
__device__ int answer(int);
__device__ int whole();
__device__ int private_one();
__device__ int newer_only();
namespace far { extern __device__ int away; }
__global__ void call(int *out) { *out = next_cont() + answer(1) + whole() + private_one() + newer_only() + far::away; }
int run() { return result_of(call); }
EOF
cu whole -rdc=false <<<'__device__ int whole() { return 1; }'
cu guarded "-gencode=arch=compute_90,code=sm_90" "-gencode=arch=compute_100,code=sm_100" <<'EOF'
static __noinline__ __device__ int private_one() { return clock(); }
__device__ int keeps_it() { return private_one(); }
#if __CUDA_ARCH__ >= 1000
__device__ int newer_only() { return 1; }
#endif
EOF
counter && pure
library provider counter.o pure.o guarded.o
library caller caller.o
ar rcs libwhole.a whole.o
fails rdclink link -arch=sm_90 -o image.o libcaller.so libprovider.so libwhole.a
same 6 "$(grep -c 'error: undefined device symbol' out)"
says "undefined device symbol: far::away" "used by caller.cu in libcaller.so" "add the library that does" \
  "did you mean next_count(), defined by counter.cu in libprovider.so" "did you mean answer()" \
  "defined by libwhole.a(whole.o), which was compiled without RDC" \
  "as static or in an unnamed namespace" "but not in its code for sm_90" __CUDA_ARCH__
never_says _Z sm_90.a rdclink-
absent image.o

# At the library's own link, under -z defs.
user left
library left left.o
fails library left left.o -Wl,-z,defs
says "undefined device symbol: next_count()" "used by left.cu in left.o"
library left left.o -lprovider -Wl,--no-undefined

# A dependency that cannot be found.
mkdir elsewhere && mv libprovider.* elsewhere
fails rdclink link -o image.o libleft.so
says "libprovider.so, which libleft.so needs, was not found" -rpath-link
rdclink link -o image.o libleft.so -Wl,-rpath-link,elsewhere

# With PTX alone no nvlink runs, but the driver would fail.
user left next_count -arch=compute_80
fails rdclink link -o image.o left.o
says "undefined device symbol: next_count()"

# The host linker cannot reach a kernel that its library hides.
cu hiding -Xcompiler=-fvisibility=hidden <<<'__global__ void hidden_kernel() {}'
cu launcher <<<'__global__ void hidden_kernel(); void launch() { hidden_kernel<<<1, 1>>>(); }'
library hiding hiding.o
fails program launching launcher.o -lhiding
says "launcher.o uses the kernel hidden_kernel() of" -device-entity-has-hidden-visibility=false
