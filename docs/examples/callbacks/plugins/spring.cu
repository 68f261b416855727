#include "solver.h"

__constant__ float stiffness = 4;

struct Spring : Force {
  __device__ float at(float position) const override { return -stiffness * position; }
};

extern "C" Force *make() { return make_force<Spring>(); }
