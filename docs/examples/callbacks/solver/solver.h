// What the solver offers to its plugins.
#pragma once

#include <new>

struct Force {
  __device__ virtual float at(float position) const = 0;
};

// Moves a particle from 1 for one second, and gives its position.
float solve(const Force *force);

template <class F> __global__ void construct(void *place) { new (place) F; }

// An object with virtual functions must be constructed on the GPU.
template <class F> Force *make_force() {
  void *place = nullptr;
  cudaMalloc(&place, sizeof(F));
  construct<F><<<1, 1>>>(place);
  return static_cast<F *>(place);
}
