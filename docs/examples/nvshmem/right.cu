// Another library, which uses NVSHMEM and never starts it.
#include <nvshmem.h>

static __global__ void add_peers(int *slot) { *slot += nvshmem_n_pes(); }

extern "C" int right_finish(int *slot) {
  int value = 0;
  add_peers<<<1, 1>>>(slot);
  cudaError_t error = cudaGetLastError();
  if (!error) error = cudaMemcpy(&value, slot, sizeof value, cudaMemcpyDeviceToHost);
  return error ? -error : value;
}
