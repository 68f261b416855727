/* What the modules of the pool share. Under g++ their device code is host code: the oracle. */
#pragma once

#include "case.h"

#ifdef __CUDACC__
#define OUT_OF_LINE __noinline__

#include "ways.h"
#else
#define OUT_OF_LINE
#define __device__
#define __constant__
#define __global__

template <class T> static int rewrite(T &constant, int value) {
  *reinterpret_cast<int *>(&constant) = value;
  return 0;
}

static inline int launch(void (*kernel)(int *), int) {
  int value = 0;
  kernel(&value);
  return value;
}
#endif

static inline __device__ int mix(int x, int y) { return (x * 31 + y) % 1000003; }

/* The weak variables. The oracle renames a symbol by the first of these names that it holds. */
#ifdef USES_TALLY
template <class T> __device__ T tally;
template <class T> OUT_OF_LINE __device__ T tally_next() { return ++tally<T>; }
#endif

#ifdef USES_TOTAL
inline __device__ int total = 11;
#endif

#ifdef USES_TICKET
inline __device__ int &ticket() {
  static int issued = 3;
  return issued;
}
#endif

#ifdef USES_SCALE
template <class T> __constant__ T scale = 5;
#endif
