// Built three times: a table of constants with a loop over it, a plugin with the same loop, and a
// small plugin that reaches a variable of the workload.
#if defined(SMALL)
__device__ float m0000_f0(float);
__global__ void kernel(float *out) { *out = m0000_f0(*out); }
extern "C" void run(float *out) { kernel<<<1, 1>>>(out); }
#else
#if defined(LIBRARY)
__constant__ float weights[64] = {0.5F};
#else
extern __constant__ float weights[64];
#endif
static __global__ void kernel(float *out) {
  float x = *out + threadIdx.x;
  for (int i = 0; i < 100000; i++) x = x * weights[i % 64] + 1;
  if (x == 0) *out = x;
}
extern "C" void run(float *out) { kernel<<<528, 256>>>(out); }
#endif
