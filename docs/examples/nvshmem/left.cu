// The library that starts NVSHMEM.
#include <nvshmem.h>

static __global__ void put(int *slot) { nvshmem_int_p(slot, 41, nvshmem_my_pe()); }

extern "C" int *left_start() {
  cudaSetDevice(0);
  nvshmem_init();
  int *slot = static_cast<int *>(nvshmem_malloc(sizeof(int)));
  put<<<1, 1>>>(slot);
  return cudaDeviceSynchronize() ? nullptr : slot;
}
