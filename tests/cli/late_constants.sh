#!/bin/bash
# A late kernel sees each write to another binary's __constant__, with no PTX, however it is launched.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

NO_PTX=("-gencode=arch=compute_90,code=sm_90" "${VISIBLE[@]}")
plain_program host
unit core "${NO_PTX[@]}" <<EOF
$(<"$TESTS/fixtures/driver_calls.h")
__device__ int count;
__constant__ int factor;
__device__ int scaled() { return factor; }
RUN(core, scaled() + 0 * ++count)
static int next_value;
extern "C" API int put() { return -cudaMemcpyToSymbol(factor, &++next_value, sizeof(int)); }
extern "C" API int put_async() { return -cudaMemcpyToSymbolAsync(factor, &++next_value, sizeof(int)); }
extern "C" API int put_at_address() {
  static void *address;
  if (!address) TRY(cudaGetSymbolAddress(&address, factor));
  return -cudaMemcpy(address, &++next_value, sizeof(int), cudaMemcpyHostToDevice);
}
EOF
late() {
  unit late "${NO_PTX[@]}" "$@" <<EOF
$(<"$TESTS/fixtures/driver_calls.h")
extern __device__ int count;
extern __constant__ int factor;
__device__ int scaled();
RUN(late, scaled())
RUN(other, ++count)
static cudaKernel_t kept;
extern "C" API int get_handle() { return -cudaGetKernel(&kept, late_kernel); }
extern "C" API int by_handle() { return result_by([](void **arguments) { return launch_in_driver(kept, arguments); }); }
extern "C" API int by_function() {
  cudaFunction_t function;
  TRY(cudaGetFuncBySymbol(&function, (void *)late_kernel));
  return result_by([&](void **arguments) { return launch_in_driver(function, arguments); });
}

// Each graph writes the constant, and then reads it.
static const int written = 77;
static int run_graph(cudaGraph_t graph) {
  cudaGraphExec_t ready;
  const cudaError_t error = cudaGraphInstantiate(&ready, graph, 0);
  return error ? error : cudaGraphLaunch(ready, nullptr);
}
extern "C" API int captured() {
  return result_by([](void **arguments) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemcpyToSymbolAsync(factor, &written, sizeof written, 0, cudaMemcpyHostToDevice, stream);
    late_kernel<<<1, 1, 0, stream>>>(*(int **)arguments[0]);
    cudaStreamEndCapture(stream, &graph);
    return run_graph(graph);
  });
}
__global__ void dawdle() { for (int i = 0; i < 5; i++) __nanosleep(1000000); }
static int by_hand(bool orders_later) {
  return result_by([=](void **arguments) {
    cudaGraph_t graph;
    cudaGraphNode_t slow, write, read;
    const cudaKernelNodeParams first{(void *)dawdle, 1, 1}, last{(void *)late_kernel, 1, 1, 0, arguments};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&slow, graph, nullptr, 0, &first);
    cudaGraphAddMemcpyNodeToSymbol(&write, graph, &slow, 1, factor, &written, sizeof written, 0, cudaMemcpyHostToDevice);
    TRY(cudaGraphAddKernelNode(&read, graph, &write, !orders_later, &last));
#if CUDART_VERSION >= 13000
    if (orders_later) TRY(cudaGraphAddDependencies(graph, &write, &read, nullptr, 1));
#else
    if (orders_later) TRY(cudaGraphAddDependencies(graph, &write, &read, 1));
#endif
    TRY(cudaGraphKernelNodeSetParams(read, &last));
    return run_graph(graph);
  });
}
extern "C" API int node() { return by_hand(false); }
extern "C" API int node_ordered_later() { return by_hand(true); }
EOF
}
late && library core core.o && static_build static core.o late.o
reads() { SPY_READS=factor counts "$@"; }
start=(+core put core +late)
for kind in --plugin --no-image; do
  library late $kind -- late.o -lcore
  works rdclink check --arch sm_90 host libcore.so liblate.so && silent
  reads "0 1 1 0 2 0 3 0 4" ./host "${start[@]}" late put late put_async late put_at_address late
  same 4 "$(spied refresh)"
  reads "0 1 0 1 0 2 0 3 3" ./host "${start[@]}" get_handle by_handle put by_handle put_async by_handle by_function
  silent
  for graph in captured node node_ordered_later; do as_static "0 1 77 0 2 77" "${start[@]}" $graph put late $graph; done
done

# A kernel that reads none pays nothing.
SPY_COUNTS=count spy ./host "${start[@]}" other >/dev/null
same 0 "$(spied refresh)"

# Nothing would see the write, nor the launch. Whichever comes second is refused.
reads "0 1 0 error 2" ./host "${start[@]}" put_at_address get_handle late
says "cannot be left to the driver's API" factor "hint: launch it by its name"
reads "0 1 0 error 1" ./host "${start[@]}" get_handle put_at_address by_handle
says "its address is now asked for"

late -default-stream=per-thread && library late --plugin -- late.o -lcore
reads "0 1 1 0 2" ./host "${start[@]}" late put late

# Constants of every size and alignment, more than one refresh takes, and a const one that another file sets.
shapes='template <int N> struct bytes { unsigned char at[N * N * N % 1201 + 1]; };
template <int N> __constant__ bytes<N> some;
extern __constant__ const int weights[2];
template <int N> __device__ int sum() {
  int total = 0;
  for (unsigned char each : some<N>.at) total += each;
  if constexpr (N) total += sum<N - 1>();
  return total;
}'
unit core "${NO_PTX[@]}" <<<"$shapes __constant__ const int weights[2] = {1, 2}; RUN(core, sum<40>() + weights[*out])"
unit setup "${NO_PTX[@]}" <<EOF
#include <string.h>
$shapes
template <int N> static int fill(int value) {
  bytes<N> all;
  memset(&all, value, sizeof all);
  if constexpr (N) fill<N - 1>(value);
  return cudaMemcpyToSymbol(some<N>, &all, sizeof all);
}
extern "C" API int put() { static int value; return fill<40>(++value) + cudaMemcpyToSymbol(weights, &value, sizeof value); }
EOF
unit late "${NO_PTX[@]}" <<<"$shapes __constant__ char own = 5; RUN(late, sum<40>() + weights[*out] + own - 5)"
library core core.o setup.o && library late --plugin -- late.o -lcore && static_build static core.o setup.o late.o
total=1
for ((n = 0; n <= 40; n++)); do total=$((total + n * n * n % 1201 + 1)); done
as_static "1 1 0 $total 0 $((2 * total))" +core core +late late put late put late
SPY_COUNTS=count spy ./host +core core +late late >/dev/null
same 2 "$(spied refresh)"

# Two streams each rewrite their own element before each launch, as fast as they can.
unit core "${NO_PTX[@]}" <<<'__constant__ int slots[8000]; RUN(core, slots[*out])'
unit late "${NO_PTX[@]}" <<'EOF'
#include <thread>
extern __constant__ int slots[8000];
__managed__ int stale;
__global__ void compare(int at, int value) { if (slots[at] != value) atomicAdd(&stale, 1); }
static void race(int at) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int value = 1; value <= 5000; value++) {
    cudaMemcpyToSymbolAsync(slots, &value, sizeof value, at * sizeof value, cudaMemcpyHostToDevice, stream);
    compare<<<1, 1, 0, stream>>>(at, value);
  }
  if (cudaStreamSynchronize(stream) || cudaGetLastError()) stale = -1;
}
extern "C" API int races() {
  std::thread other(race, 7999);
  race(1);
  other.join();
  return stale;
}
EOF
library core core.o && library late --plugin -- late.o -lcore && static_build static core.o late.o
as_static "0 0" +core core +late races
