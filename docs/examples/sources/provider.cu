__constant__ int factor;

__device__ int scale(int x) { return x * factor; }

void set_factor(int value) { cudaMemcpyToSymbol(factor, &value, sizeof value); }
