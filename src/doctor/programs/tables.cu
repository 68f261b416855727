/* One part of a link with device LTO. It owns what lookup.cu, the other part, reads and writes. */
#include "proof.h"

/* So that an offset of 0 in the constant bank is not right by chance. */
__constant__ char first_in_bank = 1;
__constant__ int scale = 2, digits[4] = {5, 6, 7, 8};
/* Nothing in this part writes it, so LTO would like to fold it. */
__device__ int position = 2;

__device__ __noinline__ int scaled(int x) { return x * scale + digits[position]; }
ON_GPU(tables, scaled(position) + scaled(100))

EXPORT int set_scale_to_three() {
  const int value = 3;
  return MUST(cudaMemcpyToSymbol(scale, &value, sizeof value)), 0;
}
