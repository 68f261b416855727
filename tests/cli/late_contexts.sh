#!/bin/bash
# On every route, late code uses the variables of the current context, or fails.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && library counter counter.o
unit late <<'EOF'
#include <dlfcn.h>
__device__ int next_count();
RUN(late, next_count())

template <class Launch> static int result_by(Launch launch) {
  int *slot = nullptr, value = -1;
  void *arguments[] = {&slot};
  cudaMalloc(&slot, sizeof value);
  if (launch(arguments) || cudaMemcpy(&value, slot, sizeof value, cudaMemcpyDeviceToHost)) value = -1;
  cudaGetLastError();
  return value;
}
#define ROUTE(name, ...) extern "C" API int name() { return result_by([](void **arguments) { __VA_ARGS__; }); }
static const void *const kernel = (const void *)late_kernel;
static cudaError_t run_graph(cudaGraph_t graph) {
  cudaGraphExec_t ready;
  const cudaError_t error = cudaGraphInstantiate(&ready, graph, 0);
  return error ? error : cudaGraphLaunch(ready, nullptr);
}
ROUTE(function, return cudaLaunchKernel(kernel, 1, 1, arguments, 0, nullptr))
ROUTE(cooperative, return cudaLaunchCooperativeKernel(kernel, 1, 1, arguments, 0, nullptr))
ROUTE(extended, cudaLaunchConfig_t config{1, 1}; return cudaLaunchKernelExC(&config, kernel, arguments))
ROUTE(node, cudaGraph_t graph; cudaGraphNode_t node; cudaGraphCreate(&graph, 0);
      cudaKernelNodeParams parameters{(void *)kernel, 1, 1, 0, arguments};
      cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters); return run_graph(graph))
ROUTE(captured, cudaStream_t stream; cudaGraph_t graph; cudaStreamCreate(&stream);
      cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
      late_kernel<<<1, 1, 0, stream>>>(*(int **)arguments[0]);
      cudaStreamEndCapture(stream, &graph); return run_graph(graph))
static cudaKernel_t kept;
ROUTE(handle, cudaGetKernel(&kept, late_kernel); return cudaLaunchKernel((const void *)kept, 1, 1, arguments, 0, nullptr))
ROUTE(old_handle, return cudaLaunchKernel((const void *)kept, 1, 1, arguments, 0, nullptr))
ROUTE(unseen, auto launch = (cudaError_t(*)(const void *, dim3, dim3, void **, size_t, cudaStream_t))dlsym(RTLD_DEFAULT, "cudaLaunchKernel");
      return launch(kernel, 1, 1, arguments, 0, nullptr))

extern "C" API int reset() { return cudaDeviceReset(); }
extern "C" API int enter() {
  void *context, *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return ((int (*)(void **, unsigned, int))dlsym(driver, "cuCtxCreate_v2"))(&context, 0, 0);
}
extern "C" API int leave() {
  void *context, *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return ((int (*)(void **))dlsym(driver, "cuCtxPopCurrent_v2"))(&context);
}
EOF
library late --plugin -- late.o -lcounter
plain_program host
start=(./host +counter counter +late)
registers "image: count counter_kernel; late: late_kernel over count" "${start[@]}" late
counts "1 2 3 4 5 6 7 8" "${start[@]}" captured late function cooperative extended node counter
counts "1 error 2" "${start[@]}" unseen late
counts "1 2 0 1 2 3 4 5" "${start[@]}" late reset late counter function node captured
counts "1 2 0 1 2 3 4 0 3 4" "${start[@]}" late enter late counter extended node leave late counter
[[ -e $CUDA_LIB/libcudart.so.12 ]] ||
  counts "1 2 0 1 2 3 0 3" "${start[@]}" handle enter old_handle late handle leave late
