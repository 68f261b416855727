/* A user of counter.cu, with the routes by which host code can reach its kernel. */
#include <cuda.h>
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
  exit(STATUS_NOT_TRIED);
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

/* A green context has a share of the GPU's processors, and the primary context's variables. */
EXPORT int enter_green_context() {
#if CUDART_VERSION >= 12040
  CUdevResource all = {}, share = {};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  unsigned shares = 1;
  int error = call_driver("cuDeviceGetDevResource", 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  if (!error)
    error = call_driver("cuDevSmResourceSplitByCount", &share, &shares, &all,
                        (CUdevResource *)nullptr, 0U, (all.sm.smCount + 1) / 2);
  if (!error) error = call_driver("cuDevResourceGenerateDesc", &description, &share, 1U);
  if (!error)
    error = call_driver("cuGreenCtxCreate", &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  if (error) {
    printf("the driver makes no green context on this GPU: CUDA error %d\n", error);
    exit(STATUS_NOT_TRIED);
  }
  MUST(call_driver("cuCtxFromGreenCtx", &context, green));
  return MUST(call_driver("cuCtxSetCurrent", context)), 0;
#else
  puts("green contexts came with CUDA 12.4");
  exit(STATUS_NOT_TRIED);
#endif
}

/* The kernel must run in the stream's context, which is not the current one. */
EXPORT int left_in_other_stream() {
  static cudaStream_t stream;
  static int *slot;
  if (!stream) {
    MUST(cudaHostAlloc(&slot, sizeof *slot, cudaHostAllocPortable | cudaHostAllocMapped));
    enter_new_context();
    MUST(cudaStreamCreate(&stream));
    leave_context();
  }
  *slot = 0;
  left_kernel<<<1, 1, 0, stream>>>(slot);
  const cudaError_t launch_of_the_kernel = cudaGetLastError();
  MUST(launch_of_the_kernel);
  MUST(cudaStreamSynchronize(stream));
  return *slot;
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
