// Runs the kernels of the LTO workload. Prints a checksum, and the milliseconds of each round.
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <string>

static double run_all(float *data) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; void *run = dlsym(RTLD_DEFAULT, ("run" + std::to_string(i)).c_str()); i++)
    reinterpret_cast<void (*)(float *)>(run)(data);
  cudaDeviceSynchronize();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

int main() {
  const size_t size = 1024 * 256 * sizeof(float);
  float *data = nullptr, first = 0;
  cudaMalloc(&data, size);
  cudaMemset(data, 0, size);
  run_all(data);
  cudaMemcpy(&first, data, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("%.7g", first);
  for (int round = 0; round < 11; round++) std::printf(" %f", run_all(data));
  return cudaGetLastError() != cudaSuccess;
}
