__device__ int scale(int x);
void set_factor(int value);

__global__ void consume(int *out) { *out = scale(6); }

cudaError_t compute_on_gpu(int *result) {
  set_factor(7);
  int *slot = nullptr;
  cudaError_t error = cudaMalloc(&slot, sizeof *result);
  if (error) return error;
  consume<<<1, 1>>>(slot);
  error = cudaGetLastError();
  if (!error) error = cudaMemcpy(result, slot, sizeof *result, cudaMemcpyDeviceToHost);
  cudaFree(slot);
  return error;
}

// Returns the cause of a failure, or null.
const char *compute(int *result) {
  const cudaError_t error = compute_on_gpu(result);
  return error ? cudaGetErrorString(error) : nullptr;
}
