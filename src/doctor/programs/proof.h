/* What the proofs' CUDA sources share. They export functions of the form `int name()`, which
 * runner.c calls. A call that goes wrong says so and ends the process. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define EXPORT extern "C" __attribute__((visibility("default")))

/* For the calls of cudart and of the driver alike. */
#define MUST(...) must((int)(__VA_ARGS__), #__VA_ARGS__)
static inline void must(int error, const char *call) {
  if (!error) return;
  printf("%s gave CUDA error %d (%s)\n", call, error, cudaGetErrorName((cudaError_t)error));
  exit(1);
}

/* Returns the number that launch(slot) has a kernel store in *slot. */
template <class Launch> static int result_of(Launch launch) {
  int *slot = nullptr, value = 0;
  MUST(cudaMalloc(&slot, sizeof value));
  MUST(cudaMemset(slot, 0, sizeof value));
  launch(slot);
  const cudaError_t launch_of_the_kernel = cudaGetLastError();
  MUST(launch_of_the_kernel);
  MUST(cudaMemcpy(&value, slot, sizeof value, cudaMemcpyDeviceToHost));
  MUST(cudaFree(slot));
  return value;
}

/* Exports name(), which has the kernel KERNEL(name) compute the expression. */
#define ON_GPU(name, ...)                                              \
  __global__ void KERNEL(name)(int *slot) { *slot = (__VA_ARGS__); }   \
  EXPORT int name() {                                                  \
    return result_of([](int *slot) { KERNEL(name)<<<1, 1>>>(slot); }); \
  }
#define KERNEL(name) JOIN(name, _kernel)
#define JOIN(first, second) first##second
