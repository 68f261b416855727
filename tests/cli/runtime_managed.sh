#!/bin/bash
# Managed variables keep one value across libraries, however those are linked and opened.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

cu store "${VISIBLE[@]}" <<'EOF'
__managed__ int level = 5;
__device__ int raise_level() { return ++level; }
extern "C" int store() { return level; }
EOF
user left raise_level
cu late "${VISIBLE[@]}" <<'EOF'
#include "case.h"
__managed__ int own = 100;
__device__ int raise_level();
__global__ void late_kernel(int *out) { *out = own + raise_level(); }
extern "C" int late() { own += 100; return result_of(late_kernel); }
EOF
library store store.o
library left left.o -lstore
library late late.o -lstore
program linked -lleft -llate
plain_program plain -lleft -llate
plain_program host
registers "image: late_kernel left_kernel level own" ./linked left
computes "5 6 6 207 7" ./linked store left store late store
computes "5 6 6 207 7" ./plain store left store late store
computes "6 207 7" ./host +left +late left late store

for name in left late; do library $name --plugin --group libg.rdcgroup.so -- $name.o -lstore; done
rdclink group -o libg.rdcgroup.so libleft.so liblate.so
for mode in LAZY EAGER; do
  export CUDA_MODULE_LOADING=$mode
  computes "6 6 207 7" ./host +left left store +late late store
  computes "6 207 7" ./host +left left +late late store
  computes "5 206 7" ./host +late store late +left left
done

# With no group, the plugin is bound late.
for name in left late; do library $name --plugin -- $name.o -lstore; done
for mode in LAZY EAGER; do
  CUDA_MODULE_LOADING=$mode computes "6 207 8 8" ./host +left left +late late left store
done

# An initializer uses the GPU before the modules with managed variables arrive.
cu early <<'EOF'
static int started = cudaFree(nullptr);
EOF
program static -rdynamic early.o left.o late.o store.o
library early early.o
library late late.o -learly -lstore
program linked -llate
for mode in LAZY EAGER; do
  # Under a static cudart 12 this crashes, as it does when nvcc links it.
  [[ -e $CUDA_LIB/libcudart.so.12 ]] || CUDA_MODULE_LOADING=$mode computes "6 207 7" ./static left late store
  CUDA_MODULE_LOADING=$mode computes "206 6" ./linked late store
done

# One static library in two shared ones.
ar rcs libstore.a store.o
library left left.o libstore.a
library late late.o libstore.a
program linked -lleft -llate
computes "6 207 7" ./linked left late store
