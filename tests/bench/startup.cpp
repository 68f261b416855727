// Prints when main began, when the context existed, and when the first kernel had run.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>

extern "C" void m0399_run(float *out);

static double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int main() {
  const double began = now();
  float *out = nullptr;
  if (cudaMalloc(&out, sizeof *out)) return 1;
  const double ready = now();
  m0399_run(out);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 1;
  std::printf("%f %f %f\n", began, ready, now());
}
