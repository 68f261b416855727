/* A plugin of solver.cu. Two are made of it, so they use the same names for different things. */
#pragma once

#include "solver.h"

__constant__ int weight = WEIGHT;
__device__ int calls;
struct Weighted : Model {
  __device__ int value() override { return weight + ++calls; }
};
__device__ Model *own;
ON_GPU(CHOOSE, (chosen = own = own ? own : new Weighted) != nullptr)
