/* The variable that most proofs share. Code that got a copy of it would count from 1 again. */
#include "proof.h"

__device__ int count;
__device__ int next_count() { return ++count; }
ON_GPU(counter, next_count())
