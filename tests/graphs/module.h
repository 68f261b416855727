/* What the modules of the pool share. Under g++ their device code is host code: the oracle. */
#pragma once

#include <new>

#include "case.h"

#ifdef __CUDACC__
#define OUT_OF_LINE __noinline__

#include "ways.h"
#else
#define OUT_OF_LINE
#define __device__
#define __constant__
#define __global__
#define __shared__ static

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

struct Model {
  __device__ virtual int value(int x) = 0;
};

struct Meeting {
  Model *owner, *visitor;
  int (*function)(int);
  void *storage[1];
};

static inline __device__ int visit(const Meeting &meeting, int x) {
  if (meeting.owner) x = mix(x, meeting.owner->value(x));
  if (meeting.visitor) x = mix(x, meeting.visitor->value(x));
  return meeting.function ? mix(x, meeting.function(x)) : x;
}

static OUT_OF_LINE __device__ int one_case(int x, int y) { return mix(x, y); }

/* Enough cases for a jump table. */
static inline __device__ int by_cases(int x, int y, int z) {
  switch (x % 9) {
  case 0: return one_case(1, y) + 3;
  case 1: return one_case(7, z) * one_case(6, 1) % 1000;
  case 2: return z;
  case 3: return one_case(one_case(3, y), z);
  case 4: return 77 + one_case(4, x);
  case 5: return one_case(5, y) ^ 5;
  case 6: return one_case(9, z) << 2;
  case 7: return one_case(11, y) / 3;
  default: return one_case(12, z) % 7;
  }
}

static inline __device__ int with_many_registers(int x) {
  enum { COUNT = 96 };
  unsigned live[COUNT], sum = 0;
#pragma unroll
  for (int i = 0; i < COUNT; i++) live[i] = x + i;
  for (int round = 0; round <= (x & 3); round++)
#pragma unroll
    for (int i = 0; i < COUNT; i++) live[i] = live[i] * 5 + live[(i + 37) % COUNT];
#pragma unroll
  for (int i = 0; i < COUNT; i++) sum ^= live[i];
  return sum % 1000;
}

/* A graph or a handle that held the caller would keep later plugins out, so these two take neither.
 */
static inline int with_callbacks(int first, void (*maker)(int *), void (*caller)(int *)) {
  if (first < 0 || launch(maker, 0) < 0) return -1;
  const int second = launch(caller, 0);
  return second < 0 ? second : (first + second) % 1000003;
}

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
