/* Reaches the data of tables.cu by name, through a call, and through pointers. */
#include "proof.h"

extern __constant__ int digits[4];
extern __device__ int position;
__device__ int scaled(int x);

static __device__ __noinline__ int at(const int *pointer, int index) { return pointer[index]; }
ON_GPU(lookup, scaled(10) * 1000 + at(digits, position - 1) * 100 + at(&position, position / 4))
ON_GPU(advance_position, ++position)
