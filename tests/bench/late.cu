// Built several times: a library with a table of constants and a loop over it, a plugin with the
// same loop, one that launches many small kernels, and one that reaches a variable of the workload.
#if defined(SMALL)
__device__ float m0000_f0(float);
__global__ void kernel(float *out) { *out = m0000_f0(*out); }
extern "C" void run(float *out) { kernel<<<1, 1>>>(out); }
#else
#if defined(LIBRARY)
__constant__ float weights[64] = {0.5F};
__device__ float total;
#else
extern __constant__ float weights[64];
extern __device__ float total;
#endif
#if defined(MANY)
static __global__ void kernel() { total += READS_CONSTANT ? weights[1] : 1; }
extern "C" void run(int count) {
  for (int i = 0; i < count; i++) kernel<<<1, 1>>>();
}
#else
static __global__ void kernel(float *out) {
  float x = *out + threadIdx.x;
  for (int i = 0; i < 100000; i++) x = x * weights[i % 64] + 1;
  if (x == 0) *out = total = x;
}
extern "C" void run(float *out) { kernel<<<528, 256>>>(out); }
#endif
#endif
