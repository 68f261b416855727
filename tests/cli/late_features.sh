#!/bin/bash
# Late code may use what any CUDA code does.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && library counter counter.o
plain_program host
# late NAME FLAG... <SOURCE: a plugin that is opened after the counter has run, and counts on.
late() {
  unit "$@" < <(echo '__device__ int next_count();' && cat)
  works library "$1" --plugin -- "$1.o" -lcounter
  RDCLINK_DEBUG=1 spy ./host +counter counter "+$1" >/dev/null
  says "lib$1.so gets a late link"
  computes "1 2 3 4" ./host +counter counter "+$1" "$1" counter "$1"
}

late debug -G <<<'RUN(debug, next_count())'
late older -arch=sm_80 -lineinfo <<<'RUN(older, next_count())'
late only_ptx -arch=compute_90 <<<'RUN(only_ptx, next_count())'
late specific -arch=sm_90a <<<'RUN(specific, next_count())'
late streams -default-stream=per-thread <<<'RUN(streams, next_count())'
late heap <<'EOF'
#include <cassert>
__device__ int counted() { int *box = new int(next_count()), value = *box; delete box; assert(value); printf("%s", ""); return value; }
RUN(heap, counted())
EOF
late roomy <<'EOF'
__global__ void roomy_kernel(int *out) { extern __shared__ int room[]; room[20000] = next_count(); *out = room[20000]; }
extern "C" API int roomy() {
  int *slot, value = -1, blocks = 0;
  cudaMalloc(&slot, sizeof value);
  cudaFuncSetAttribute(roomy_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, roomy_kernel, 1, 100000);
  if (blocks) roomy_kernel<<<1, 1, 100000>>>(slot);
  return cudaMemcpy(&value, slot, sizeof value, cudaMemcpyDeviceToHost) || cudaGetLastError() ? -1 : value;
}
EOF
late threads <<'EOF'
#include <thread>
RUN(idle, (out[0] ? next_count() : 0))
RUN(once, next_count())
extern "C" API int threads() {
  std::thread all[8];
  int results[8], failures = 0;
  for (int i = 0; i < 8; i++) all[i] = std::thread([&, i] { results[i] = idle(); });
  for (int i = 0; i < 8; i++) all[i].join(), failures += results[i] != 0;
  return failures ? -1 : once();
}
EOF
counts "1 2 3 4" ./host +counter counter +debug debug -debug +debug debug -debug counter

unit eager <<<'__device__ int next_count(); RUN(at_start, next_count()) static int first = at_start(); extern "C" API int eager() { return first; }'
library eager --plugin -- eager.o -lcounter
registers "image: count counter_kernel; late: at_start_kernel over count" ./host +counter counter +eager
computes "1 2 3" ./host +counter counter +eager eager counter

# Thrust is slow to compile, and tells nothing under the spy.
has_gpu || exit 0
late sorting --extended-lambda <<'EOF'
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
extern "C" API int sorting() try {
  thrust::device_vector<int> values(5000);
  thrust::tabulate(values.begin(), values.end(), [] __device__(int i) { return i == 7 ? next_count() : -i; });
  thrust::sort(values.begin(), values.end());
  return values.back();
} catch (...) { return -1; }
EOF
