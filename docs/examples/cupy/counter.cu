__device__ int count;
extern "C" __device__ int next_count() { return ++count; }

__global__ void bump() { next_count(); }

extern "C" int bump_and_read() {
  int value = -1;
  bump<<<1, 1>>>();
  cudaMemcpyFromSymbol(&value, count, sizeof value);
  return value;
}
