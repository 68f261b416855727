/* The two files of one binary: with CALLEE the second. Every binary has the same device names, with
 * bodies and values that depend on VERSION, so any mixing of them shows in the result of ENTRY. */
#include "case.h"

namespace SPACE {

#ifdef CALLEE

/* Fast math flushes the tiny number to zero. */
__device__ int callee(int bits) { return VERSION + 2 * (__int_as_float(bits + 1) * 3.0F != 0); }

#if DEAD == 1
__global__ void unused_kernel(int *out) { *out = callee(*out); }
#elif DEAD == 2
__constant__ int unused_table[16000] = {1};
__device__ int nowhere();
__global__ void unused_kernel(int *out) { *out = nowhere() + unused_table[*out]; }
#endif

#else

__device__ int callee(int bits);
__device__ int count;
__constant__ int table[TABLE];

template <class T> __global__ void fill(T *out) { *out = VERSION; }
__global__ void step(int *out) { *out = callee(*out) + 10 * table[TABLE - 1] + 100 * ++count; }

#if POINTERS
struct shape {
  virtual __device__ int sides(int x) { return VERSION + x; }
};
static __device__ volatile int cells[HELD];
struct heavy : shape {
  __device__ int sides(int x) override {
    int held[HELD];
#pragma unroll
    for (int i = 0; i < HELD; i++) held[i] = cells[i];
#pragma unroll
    for (int i = 0; i < HELD; i++) cells[i] = held[HELD - 1 - i] + x;
    return x;
  }
};
__global__ void ask(int *out) {
  shape plain;
  heavy other;
  shape *volatile chosen = *out ? &other : &plain;
  const int sides = chosen->sides(0);
  __syncthreads();
  *out = sides;
}

/* With a small method, 1024 threads fit. */
static int asked() {
  const int threads = HELD == 2 ? 1024 : 1;
  int *slot = nullptr, value = 0;
  cudaMalloc(&slot, sizeof value);
  cudaMemset(slot, 0, sizeof value);
  ask<<<1, threads>>>(slot);
  return cudaGetLastError() || cudaMemcpy(&value, slot, sizeof value, cudaMemcpyDeviceToHost)
             ? 9
             : value;
}
#else
static int asked() { return 0; }
#endif

extern "C" API int ENTRY() {
  static const int own = VERSION;
  static const int error = cudaMemcpyToSymbol(table, &own, sizeof own, (TABLE - 1) * sizeof own);
  const int stepped = result_of(step), filled = result_of(fill<int>);
  return error || stepped < 0 || filled < 0 ? -1 : stepped + 1000 * filled + 10000 * asked();
}

#endif

} // namespace SPACE
