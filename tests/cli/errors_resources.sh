#!/bin/bash
# The constant bank, register limits and stack sizes, in the user's terms.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

for name in first second; do
  cu $name -DNAME=$name <<'EOF'
#include "case.h"
namespace NAME {
__constant__ int large[9000], small[10];
__global__ void read(int *out) { *out = large[*out] + small[*out]; }
int run() { return result_of(read); }
}
EOF
  library $name $name.o
done
cu both <<<'namespace first { extern __constant__ int small[10]; } namespace second { extern __constant__ int small[10]; }
__global__ void both(int *out) { *out = first::small[0] + second::small[0]; }'
fails rdclink link -o image.o both.o libfirst.so libsecond.so
says "the constant bank is full" "36040 bytes in libfirst.so: first::large (36000), first::small (40)" \
  "36040 bytes in libsecond.so" --separate
mkdir "lib (1)" && cp first.o "lib (1)" && ar rc "lib (1)/libsecond.a" second.o
fails rdclink link -o image.o "lib (1)"/*
says "36040 bytes in lib (1)/first.o: first" "36040 bytes in lib (1)/libsecond.a: second"
library second --separate -- second.o
program run -lfirst -lsecond

cu greedy <<'EOF'
__device__ void greedy(volatile float *data) {
  float held[90];
#pragma unroll
  for (int i = 0; i < 90; i++) held[i] = data[i];
#pragma unroll
  for (int i = 0; i < 90; i++) data[i] = held[89 - i];
}
EOF
cu frugal <<'EOF'
__device__ void greedy(volatile float *);
__global__ void __launch_bounds__(1024, 2) frugal(float *data) { greedy(data); }
void run(float *data) { frugal<<<1, 1>>>(data); }
EOF
library greedy greedy.o
fails rdclink link -o image.o frugal.o libgreedy.so
says regcount "frugal(float*) is defined by frugal.cu in frugal.o" \
  "greedy(float volatile*) is defined by greedy.cu in libgreedy.so" -maxrregcount

cu deep <<'EOF'
#include "case.h"
__device__ int descend(int n) { return n < 2 ? n : descend(n - 1) + descend(n - 2); }
__global__ void deep(int *out) { *out = descend(*out); }
int run() { return result_of(deep); }
EOF
for _ in cold cached; do
  works rdclink link -o image.o deep.o
  says "warning: nvlink: Stack size for entry function 'deep(int*)'" cudaLimitStackSize
done
fails rdclink link -o image.o deep.o -Werror all-warnings
