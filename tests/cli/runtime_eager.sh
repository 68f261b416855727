#!/bin/bash
# With CUDA_MODULE_LOADING=EAGER, no launch waits for its code to be loaded.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && plain_program host
unit first <<'EOF'
__global__ void waiting(volatile int *flag) {
  for (long long start = clock64(); !flag[0] && clock64() - start < 4000000000LL;) continue;
  flag[1] = flag[0] ? 1 : 2;
}
API int *flag;
API cudaStream_t streams[2];
extern "C" API int waits() {
  cudaMalloc(&flag, 8);
  cudaMemset(flag, 0, 8);
  for (auto &stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaDeviceSynchronize();
  waiting<<<1, 1, 0, streams[0]>>>(flag);
  return -cudaGetLastError();
}
EOF
unit second <<'EOF'
extern int *flag;
extern cudaStream_t streams[2];
__device__ int next_count();
__global__ void signalling(volatile int *flag) { flag[0] = next_count(); }
/* 1 if the first kernel saw the signal, and 2 if it gave up. */
extern "C" API int signals() {
  int seen = -1;
  signalling<<<1, 1, 0, streams[1]>>>(flag);
  cudaDeviceSynchronize();
  cudaMemcpy(&seen, flag + 1, 4, cudaMemcpyDeviceToHost);
  return seen;
}
EOF
library first first.o && library counter counter.o
library whole second.o counter.o -lfirst && library second second.o -lfirst -lcounter
ends() { spy "$@" >/dev/null && awk '/^end / { count++ } END { print count + 0 }' .spy/log; }
same 0 "$(ends ./host +whole)"
export CUDA_MODULE_LOADING=EAGER
same 2 "$(ends ./host +whole -whole)"
same 3 "$(SPY_EAGER=1 ends ./host +counter counter +second +first counter)"
computes "0 1" ./host +whole waits signals
computes "0 1" ./host +second waits signals
computes "1 0 1" ./host +counter counter +second waits signals

# A library can be closed before its code is loaded, and after.
computes "1 1" ./host +whole -whole +counter counter -counter +counter counter
