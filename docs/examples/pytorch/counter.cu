// The library: a variable, and a kernel that counts on it.
__device__ int count;

__global__ void store_next(int *out) { *out = count += 1; }
