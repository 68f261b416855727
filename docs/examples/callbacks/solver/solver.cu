#include <math.h>

#include "solver.h"

__device__ float final_position;

__global__ void integrate(const Force *force) {
  const float step = 0.001F;
  float position = 1, velocity = 0;
  for (int i = 0; i < 1000; i++) {
    velocity += step * force->at(position);
    position += step * velocity;
  }
  final_position = position;
}

float solve(const Force *force) {
  float position = NAN;
  integrate<<<1, 1>>>(force);
  if (!cudaGetLastError()) cudaMemcpyFromSymbol(&position, final_position, sizeof position);
  return position;
}

struct Gravity : Force {
  __device__ float at(float) const override { return -1; }
};

Force *make_gravity() { return make_force<Gravity>(); }
