#include "solver.h"

struct Pendulum : Force {
  __device__ float at(float angle) const override { return -sin(double{angle}); }
};

extern "C" Force *make() { return make_force<Pendulum>(); }
