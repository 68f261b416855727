__device__ int count;

__device__ int next_count() { return count += 1; }
