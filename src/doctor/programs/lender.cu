/* The other kinds of state, which borrower.cu and reader.cu find in use when they are opened. */
#include "proof.h"

__device__ int next_static() {
  static int calls;
  return ++calls;
}
ON_GPU(lender_static, next_static())

__managed__ int managed;
__device__ int next_managed() { return ++managed; }
ON_GPU(lender_managed, next_managed())
EXPORT int add_ten_to_managed() { return managed += 10; }

__device__ int pointer_calls;
__device__ int (*stored_function)();
__device__ int next_pointer_call() { return ++pointer_calls; }
ON_GPU(store_function, (stored_function = next_pointer_call, next_pointer_call()))

__constant__ int factor = 2;
ON_GPU(lender_factor, factor)
EXPORT void write_factor(int value, cudaStream_t stream) {
  MUST(cudaMemcpyToSymbolAsync(factor, &value, sizeof value, 0, cudaMemcpyHostToDevice, stream));
}
