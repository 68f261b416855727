/* A second user of counter.cu. */
#include "proof.h"

__device__ int next_count();
ON_GPU(right, next_count())
