#!/bin/bash
# Green contexts, other contexts' streams, captures, handles and managed symbols work as in the static build.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ ! -e $CUDA_LIB/libcudart.so.12 ]] || { skip "the fixture needs the headers of CUDA 13" && exit 77; }
plain_program host
counter && library counter counter.o
unit late <<EOF
#include <thread>
$(<"$TESTS/fixtures/driver_calls.h")
__device__ int next_count(), calls;
RUN(late, ++calls * 100 + next_count())

enum { MUCH = 100 << 10 };
__global__ void roomy_kernel() { next_count(); }
extern "C" API int allow() { return -cudaFuncSetAttribute(roomy_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, MUCH); }
extern "C" API int allow_by_handle() {
  cudaKernel_t handle;
  TRY(cudaGetKernel(&handle, roomy_kernel));
  return -cudaKernelSetAttributeForDevice(handle, cudaFuncAttributeMaxDynamicSharedMemorySize, MUCH, 0);
}
extern "C" API int roomy() {
  roomy_kernel<<<1, 1, MUCH>>>();
  TRY(cudaGetLastError());
  return -cudaDeviceSynchronize();
}

static CUgreenCtx green_context;
static int make_green() {
  CUdevResource all, part;
  CUdevResourceDesc description;
  unsigned parts = 1;
  TRY(DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
  TRY(DRIVER(cuDevSmResourceSplitByCount)(&part, &parts, &all, nullptr, 0, 16));
  TRY(DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1));
  return -DRIVER(cuGreenCtxCreate)(&green_context, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
}
extern "C" API int green() {
  CUcontext context;
  TRY(make_green());
  TRY(DRIVER(cuCtxFromGreenCtx)(&context, green_context));
  return -DRIVER(cuCtxSetCurrent)(context);
}
extern "C" API int enter() { CUcontext context; return -make_context(&context); }
extern "C" API int reset() { return -cudaDeviceReset(); }
extern "C" API int leave() { return -leave_context(); }

static int in_stream(cudaStream_t stream) {
  static int *slot;
  if (!slot) TRY(cudaHostAlloc(&slot, sizeof *slot, cudaHostAllocPortable | cudaHostAllocMapped));
  late_kernel<<<1, 1, 0, stream>>>(slot);
  TRY(cudaGetLastError());
  TRY(cudaStreamSynchronize(stream));
  return *slot;
}
extern "C" API int in_green_stream() {
  CUstream stream;
  TRY(make_green());
  TRY(DRIVER(cuGreenCtxStreamCreate)(&stream, green_context, CU_STREAM_NON_BLOCKING, 0));
  return in_stream(stream);
}
extern "C" API int elsewhere() {
  static cudaStream_t stream;
  if (!stream) TRY(enter() || cudaStreamCreate(&stream) || leave());
  return in_stream(stream);
}

extern "C" API int during_capture() {
  cudaStream_t captured, other;
  cudaGraph_t graph;
  int error = 0;
  TRY(cudaStreamCreateWithFlags(&captured, cudaStreamNonBlocking) || cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  TRY(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  std::thread([&] { roomy_kernel<<<1, 1, 0, other>>>(); error = cudaGetLastError(); }).join();
  TRY(cudaStreamEndCapture(captured, &graph));
  TRY(cudaStreamSynchronize(other));
  return -error;
}

extern "C" API int read_back() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaGraphNode_t node;
  cudaKernelNodeParams found{};
  size_t count = 1;
  TRY(cudaStreamCreate(&stream) || cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  roomy_kernel<<<1, 1, 0, stream>>>();
  TRY(cudaStreamEndCapture(stream, &graph) || cudaGraphGetNodes(graph, &node, &count));
  TRY(cudaGraphKernelNodeGetParams(node, &found) || cudaGraphKernelNodeSetParams(node, &found));
  TRY(cudaGraphInstantiate(&ready, graph, 0) || cudaGraphLaunch(ready, stream) || cudaStreamSynchronize(stream));
  return found.func == roomy_kernel;
}

static cudaKernel_t kept;
extern "C" API int get_handle() { return -cudaGetKernel(&kept, late_kernel); }
extern "C" API int in_cudart() { return result_by([](void **arguments) { return cudaLaunchKernel((void *)kept, 1, 1, arguments); }); }
extern "C" API int in_driver() { return result_by([](void **arguments) { return launch_in_driver(kept, arguments); }); }
extern "C" API int as_function() {
  CUfunction function;
  TRY(DRIVER(cuKernelGetFunction)(&function, kept));
  return result_by([&](void **arguments) { return launch_in_driver(function, arguments); });
}

__managed__ int level = 5;
RUN(managed, level)
extern "C" API int by_symbol() {
  const int value = level + 1;
  int read = 0;
  void *address;
  size_t size;
  TRY(cudaMemcpyToSymbol(level, &value, sizeof value));
  TRY(cudaMemcpyFromSymbol(&read, level, sizeof read));
  TRY(cudaGetSymbolAddress(&address, level));
  TRY(cudaGetSymbolSize(&size, level));
  return address == &level && size == sizeof level ? read : 0;
}
EOF
static_build static counter.o late.o
start=(+counter counter +late)
for kind in --no-image --plugin; do
  library late $kind -- late.o -lcounter
  as_static "1 102 0 203 4" "${start[@]}" late green late counter
  as_static "1 102 203" "${start[@]}" in_green_stream late
  as_static "1 0 0 0 0" "${start[@]}" allow roomy green roomy
  as_static "1 0 0" "${start[@]}" allow_by_handle roomy
  for allow in allow allow_by_handle; do
    as_static "1 error 0 0 0 0" "${start[@]}" roomy $allow roomy enter roomy
    as_static "1 error 0 0 0 0" "${start[@]}" roomy enter $allow leave roomy
    as_static "1 0 0 0" "${start[@]}" $allow reset roomy
  done
  as_static "1 1 1 0 1 5" "${start[@]}" read_back read_back green read_back counter
  as_static "1 101 202 102" "${start[@]}" elsewhere elsewhere late
  as_static "1 0 102 101" "${start[@]}" get_handle late elsewhere
  as_static "1 0 3" "${start[@]}" during_capture counter
  as_static "1 0 102 203 304 0 405 506" "${start[@]}" get_handle in_cudart in_driver as_function green in_driver late
  as_static "1 0 0 101 202 0 102" "${start[@]}" get_handle enter in_cudart late leave in_driver
  as_static "1 6 6 0 7 7" "${start[@]}" by_symbol managed enter by_symbol managed
done
# The driver would bind the handle to the first context's variables.
computes "1 0 0 error 101" ./host "${start[@]}" get_handle enter in_driver late
computes "1 0 102 0 error 101" env CUDA_MODULE_LOADING=EAGER ./host "${start[@]}" get_handle in_driver enter in_driver late
SPY_MANAGED=level SPY_COUNTS=count spy ./host "${start[@]}" get_handle in_cudart in_driver enter in_cudart >/dev/null
same "1 0 2 3 0 1" "$(cat .spy/printed)"

# Two libraries of one link each have a host address for one kernel, and each is told its own.
for name in left right; do
  unit $name -Xcompiler=-fvisibility=hidden <<EOF
__device__ int next_count();
template <int> __global__ void common() { next_count(); }
extern "C" API int $name() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaKernelNodeParams given{(void *)common<0>, 1, 1}, found{};
  cudaGraphCreate(&graph, 0);
  return !cudaGraphAddKernelNode(&node, graph, nullptr, 0, &given) && !cudaGraphKernelNodeGetParams(node, &found) && found.func == given.func;
}
EOF
  library $name $name.o -lcounter
done
computes "1 1 1" ./host +left +right left right left
# The same in one late link.
user both && library both --plugin -- both.o -Wl,--no-as-needed -lleft -lright -lcounter
counts "1 1 1 1" ./host +counter counter +both +left +right left right left
