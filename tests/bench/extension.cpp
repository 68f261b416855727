// Opens an extension. Prints the milliseconds until its first launch has ended, and those of the
// fastest of 20 more.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cuda_runtime.h>
#include <dlfcn.h>

static double now() {
  const auto time = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(time).count();
}

int main(int, char **words) {
  const size_t size = sizeof(float) * 1024 * 256;
  float *data = nullptr;
  if (cudaMalloc(&data, size) || cudaMemset(data, 0, size) || cudaDeviceSynchronize()) return 1;
  const double start = now();
  void *module = dlopen(words[1], RTLD_NOW);
  const auto launch = module ? reinterpret_cast<void (*)(float *)>(dlsym(module, "run0")) : nullptr;
  if (!launch) return 1;
  double first = 0, best = 1e9;
  for (int round = 0; round <= 20; round++) {
    const double before = now();
    launch(data);
    if (cudaGetLastError() || cudaDeviceSynchronize()) return 1;
    if (round)
      best = std::min(best, now() - before);
    else
      first = now() - start;
  }
  printf("%f %f\n", first, best);
}
