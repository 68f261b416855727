/* What solver.cu offers to its plugins. */
#pragma once

#include "proof.h"

struct Model {
  __device__ virtual int value() = 0;
};
extern __device__ Model *chosen;
