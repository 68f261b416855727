/* Its kernels have run by the time that a plugin brings them new code to call. */
#include "solver.h"

__device__ Model *chosen;
ON_GPU(solve, chosen->value())

/* This object and this pointer are made before any plugin, and must work after each. */
__constant__ int stride = 7;
struct Builtin : Model {
  __device__ int value() override { return stride; }
};
__device__ Model *builtin;
ON_GPU(choose_builtin, (chosen = builtin = builtin ? builtin : new Builtin) != nullptr)

__device__ int two_strides() { return 2 * stride; }
__device__ int (*pointer)();
ON_GPU(store_pointer, (pointer = two_strides) != nullptr)
ON_GPU(call_pointer, pointer())
