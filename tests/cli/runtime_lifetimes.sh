#!/bin/bash
# Initializers, destructors, resets, and programs that never touch the GPU.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
cu early <<'EOF'
#include "case.h"
extern "C" int counter();
static struct Early {
  int first = counter();
  ~Early() { fprintf(stderr, "last %d\n", counter()); }
} early;
extern "C" int first() { return early.first; }
extern "C" int reset() { return cudaDeviceReset(); }
EOF
library counter counter.o early.o
library left left.o -lcounter
program linked -lleft
plain_program plain -lleft
plain_program host
registers "image: count counter_kernel left_kernel" ./linked
registers "driver: count counter_kernel left_kernel" ./plain
for run in ./linked ./plain "./host +left"; do
  read -ra command <<<"$run"
  computes "1 2" "${command[@]}" first left
  ! has_gpu || says "last 3"
  counts "2 0 1" "${command[@]}" left reset left
done

# With the real cudart, and a driver or none.
library counter counter.o
program idle -lleft
works ./idle
same "" "$(cat out)"
same error "$(CUDA_VISIBLE_DEVICES='' ./idle left)"
works ./host +left -left +left -left

# Libraries that share a link stay loaded, and keep their values.
counts "1 2 3" ./host +left left -left +left left counter

# So does the first of two siblings. Without -Bsymbolic the loader would keep it anyway, since the
# second would use its inline host functions.
for name in elder younger; do
  unit $name <<<"inline __device__ int count; RUN($name, ++count)"
  library $name $name.o -Wl,-Bsymbolic
done
counts "1 2 3" ./host ^elder +younger -elder younger +elder elder younger
