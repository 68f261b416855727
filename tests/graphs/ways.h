// The ways to launch a kernel and to write a constant. Each step of a run takes the next.
//
// GRAPH_WAYS adds "handles" for the driver's API, or writes through "addresses". A late link
// refuses the two together. If it is not set, only the plainest way is taken, which the spy can
// play.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "driver_calls.h"

static int count_ways(const char *special, int ordinary, int with_special) {
  const char *ways = getenv("GRAPH_WAYS");
  if (!ways) return 1;
  return strcmp(ways, special) ? ordinary : with_special;
}

// Gives 0, or minus the CUDA error.
template <class T> static int rewrite(T &constant, int value) {
  const int way = value % count_ways("addresses", 2, 3);
  void *address;
  if (way == 0) TRY(cudaMemcpyToSymbol(constant, &value, sizeof value));
  if (way == 1) TRY(cudaMemcpyToSymbolAsync(constant, &value, sizeof value));
  if (way == 2) TRY(cudaGetSymbolAddress(&address, constant));
  if (way == 2) TRY(cudaMemcpy(address, &value, sizeof value, cudaMemcpyHostToDevice));
  return 0;
}

static int run_graph(cudaGraph_t graph) {
  cudaGraphExec_t ready;
  TRY(cudaGraphInstantiate(&ready, graph, 0));
  return cudaGraphLaunch(ready, nullptr);
}

static int launch_captured(const void *kernel, void **arguments) {
  cudaStream_t stream;
  cudaGraph_t graph;
  TRY(cudaStreamCreate(&stream));
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const int error = cudaLaunchKernel(kernel, 1, 1, arguments, 0, stream);
  TRY(cudaStreamEndCapture(stream, &graph));
  return error ? error : run_graph(graph);
}

static int launch_as_node(const void *kernel, void **arguments) {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaKernelNodeParams given{const_cast<void *>(kernel), 1, 1, 0, arguments}, found{};
  TRY(cudaGraphCreate(&graph, 0));
  TRY(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &given));
  TRY(cudaGraphKernelNodeGetParams(node, &found));
  return found.func != kernel ? 1 : run_graph(graph);
}

static int launch_in_green_context(const void *kernel, void **arguments) {
#if CUDA_VERSION >= 12050
  CUdevResource all, part;
  CUdevResourceDesc description;
  CUgreenCtx green;
  CUstream stream;
  unsigned parts = 1;
  TRY(DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
  TRY(DRIVER(cuDevSmResourceSplitByCount)(&part, &parts, &all, nullptr, 0, 16));
  TRY(DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1));
  TRY(DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  TRY(DRIVER(cuGreenCtxStreamCreate)(&stream, green, CU_STREAM_NON_BLOCKING, 0));
  TRY(cudaDeviceSynchronize());
  TRY(cudaLaunchKernel(kernel, 1, 1, arguments, 0, stream));
  return cudaStreamSynchronize(stream);
#else
  return cudaLaunchKernel(kernel, 1, 1, arguments, 0, nullptr);
#endif
}

static int launch_by_handle(const void *kernel, void **arguments) {
  cudaFunction_t function;
  TRY(cudaGetFuncBySymbol(&function, kernel));
  return launch_in_driver(function, arguments);
}

// Gives what the kernel stores, or minus the CUDA error.
static int launch(void (*kernel)(int *), int step) {
  static int (*const ways[])(const void *, void **) = {nullptr, launch_captured, launch_as_node,
                                                       launch_in_green_context, launch_by_handle};
  const auto way = ways[step % count_ways("handles", 4, 5)];
  if (!way) return result_of(kernel);
  return result_by([&](void **arguments) { return abs(way((const void *)kernel, arguments)); });
}
