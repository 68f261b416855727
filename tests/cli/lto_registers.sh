#!/bin/bash
# No kernel needs more registers than in nvcc's own link with device LTO, so the same blocks fit.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

whole_toolkit
host_object
lto=('-gencode=arch=compute_90,code=[lto_90,compute_90]')
# Enough code to be worth dividing.
unit other "${lto[@]}" <<<"__device__ volatile int sink; RUN(other, ($(printf 'sink = sink * %s, ' {2..700}) 1))"

# kernel NAME <SOURCE: NAME() gives 1 + computed(0), in a block that leaves 168 registers a thread.
kernel() {
  unit "$1" "${lto[@]}" <<EOF
#include <cassert>
#include <cstdio>
__device__ volatile int cells[128];
__device__ inline int heavy(int x) {
  int held[128];
#pragma unroll
  for (int i = 0; i < 128; i++) held[i] = cells[i];
#pragma unroll
  for (int i = 0; i < 128; i++) cells[i] = held[127 - i] + x;
  return x;
}
inline __device__ __noinline__ int called(int x) { return heavy(x); }
$(cat)
__global__ void wide(int *out, int zero) { *out = 1 + computed(zero); }
extern "C" API int $1() {
  int *slot = nullptr, value = -1;
  cudaMalloc(&slot, sizeof value);
  wide<<<1, 384>>>(slot, 0);
  cudaMemcpy(&value, slot, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}
EOF
}
registers_of() {
  PYTHONPATH=$TESTS/stock python3 -B -c '
import images, pathlib, sys
print(sorted((name, each.registers) for name, each in images.kernels_of(pathlib.Path(sys.argv[1])).items()))' "$1"
}
# check NAME HOW [OPTION...]
check() {
  local options=(-dlto -arch=sm_90 -Xfatbin=-compress=false "$1.o" other.o "${@:3}")
  nvcc -dlink "${options[@]}" -o theirs.o
  works rdclink link --time "${options[@]}" -o ours.o
  same "$(registers_of theirs.o)" "$(registers_of ours.o)"
  says "$2"
  g++ host.o "$1.o" other.o ours.o -rdynamic -o run "${STATIC_CUDART[@]}"
  [[ ${*:3} ]] || computes 7 ./run "$1"
}

# A division calls a routine that no PTX shows.
kernel divides <<'EOF'
__constant__ float six[100] = {6};
__device__ int computed(int zero) {
  float held[40];
#pragma unroll
  for (int i = 0; i < 40; i++) held[i] = cells[i] + 1;
  for (int round = 0; round < zero; round++)
#pragma unroll
    for (int i = 0; i < 40; i++) cells[i] = held[i] = held[(i + 1) % 40] / held[i];
  return six[zero] / held[0];
}
EOF
check divides "in 1 part"

kernel prints <<'EOF'
__device__ int computed(int zero) {
  int *volatile own = new int(6);
  const int six = *own;
  delete own;
  assert(six == 6);
  if (zero) printf("%d\n", six);
  return called(zero) + six;
}
EOF
check prints "in 1 part"

kernel managed <<'EOF'
__managed__ int six = 6;
__device__ int computed(int zero) { return called(zero) + six; }
EOF
check managed "in 1 part"

# Only nvlink's own link can fit these calls to their kernel.
check managed "not in parts: a call in" -Xnvlink -Werror
kernel copies <<'EOF'
__constant__ int six[2] = {6, 5};
__device__ int computed(int zero) { return called(zero) + six[zero]; }
EOF
check copies "not in parts: a call in copies.cu"
kernel points <<'EOF'
__device__ int light(int x) { return x + 6; }
__device__ int (*table[])(int) = {light, heavy};
__device__ int computed(int zero) { return table[zero](zero); }
EOF
check points "not in parts: wide calls through a pointer"

# Each architecture decides for itself.
works rdclink link --time -dlto -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_100,code=sm_100 prints.o other.o -o ours.o
says "for sm_90 in 1 part" "for sm_100 is not in parts: a call in prints.cu"

# A number of parts is obeyed. And beside machine code, nvlink fits no call either.
works rdclink link --time --lto-parts 9 -dlto -arch=sm_90 points.o other.o -o ours.o
says "in 2 parts"
unit compiled <<<'RUN(compiled, 1)'
works rdclink link --time -dlto -arch=sm_90 points.o other.o compiled.o -o ours.o
says "in 1 part"
