/* A user of counter.cu, with the routes by which host code can reach its kernel. */
#include <dlfcn.h>

#include "proof.h"
#include "status.h"

__device__ int next_count();
ON_GPU(left, next_count())

/* Found by name, so that the build needs no driver. */
template <class... Arguments> static int call_driver(const char *name, Arguments... arguments) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  void *function = driver ? dlsym(driver, name) : nullptr;
  if (function) return ((int (*)(Arguments...))function)(arguments...);
  printf("the driver has no %s\n", name);
  exit(1);
}

EXPORT int start_driver() { return MUST(cudaFree(nullptr)), 0; }
EXPORT int reset_device() { return MUST(cudaDeviceReset()), 0; }

EXPORT int enter_new_context() {
  void *context = nullptr;
  return MUST(call_driver("cuCtxCreate_v2", &context, 0U, 0)), 0;
}

EXPORT int leave_context() {
  void *context = nullptr;
  return MUST(call_driver("cuCtxPopCurrent_v2", &context)), 0;
}

EXPORT int left_by_handle_in_cudart() {
#if CUDART_VERSION >= 13000
  return result_of([](int *slot) {
    void *arguments[] = {&slot};
    cudaKernel_t handle = nullptr;
    MUST(cudaGetKernel(&handle, left_kernel));
    MUST(cudaLaunchKernel((const void *)handle, 1, 1, arguments, 0, nullptr));
  });
#else
  puts("it needs the launch functions of CUDA 13");
  exit(STATUS_NOT_TRIED);
#endif
}

EXPORT int left_by_handle_in_driver() {
#if CUDART_VERSION >= 12010
  return result_of([](int *slot) {
    void *arguments[] = {&slot}, *stream = nullptr, **extra = nullptr;
    cudaKernel_t handle = nullptr;
    MUST(cudaGetKernel(&handle, left_kernel));
    MUST(call_driver("cuLaunchKernel", handle, 1U, 1U, 1U, 1U, 1U, 1U, 0U, stream, arguments,
                     extra));
  });
#else
  puts("cudaGetKernel came with CUDA 12.1");
  exit(STATUS_NOT_TRIED);
#endif
}
