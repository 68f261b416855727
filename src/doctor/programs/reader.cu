/* Reads the constant of lender.cu while the host keeps rewriting it. */
#include "proof.h"

extern __constant__ int factor;
extern "C" void write_factor(int value, cudaStream_t stream);
ON_GPU(reader_factor, factor)

enum { ROUNDS = 50, FIRST_VALUE = 100 };

/* Nothing waits between the rounds, so only the stream's order makes a launch see its value. */
template <class Launch>
static int count_stale_reads(cudaStream_t stream, int *slot, Launch launch) {
  int *results = nullptr, seen[ROUNDS], stale = 0;
  MUST(cudaMalloc(&results, sizeof seen));
  for (int round = 0; round < ROUNDS; round++) {
    write_factor(FIRST_VALUE + round, stream);
    launch();
    MUST(cudaMemcpyAsync(results + round, slot, sizeof *slot, cudaMemcpyDeviceToDevice, stream));
  }
  MUST(cudaStreamSynchronize(stream));
  MUST(cudaMemcpy(seen, results, sizeof seen, cudaMemcpyDeviceToHost));
  for (int round = 0; round < ROUNDS; round++)
    if (seen[round] != FIRST_VALUE + round && !stale++)
      printf("the host wrote %d, and the kernel read %d\n", FIRST_VALUE + round, seen[round]);
  return stale;
}

static void launch_reader(cudaStream_t stream, int *slot) {
  reader_factor_kernel<<<1, 1, 0, stream>>>(slot);
  const cudaError_t launch_of_the_kernel = cudaGetLastError();
  MUST(launch_of_the_kernel);
}

EXPORT int stale_reads_in_stream() {
  cudaStream_t stream;
  int *slot = nullptr;
  MUST(cudaStreamCreate(&stream));
  MUST(cudaMalloc(&slot, sizeof *slot));
  return count_stale_reads(stream, slot, [=] { launch_reader(stream, slot); });
}

EXPORT int stale_reads_in_graph() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  int *slot = nullptr;
  MUST(cudaStreamCreate(&stream));
  MUST(cudaMalloc(&slot, sizeof *slot));
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch_reader(stream, slot);
  MUST(cudaStreamEndCapture(stream, &graph));
  MUST(cudaGraphInstantiate(&ready, graph, 0));
  return count_stale_reads(stream, slot, [=] { MUST(cudaGraphLaunch(ready, stream)); });
}
