#!/bin/bash
# check also judges binaries that were built without rdclink.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter "${VISIBLE[@]}" && user left && user right
nvcc_link() { "$NVCC" -dlink -arch=sm_90 -Xcompiler=-fPIC "${@:2}" -o "$1"; }
nvcc_link all.o left.o counter.o
plain_program sound all.o left.o counter.o "${STATIC_CUDART[@]}"
works rdclink check --arch sm_90 sound && silent
fails rdclink check --arch sm_75 sound
says "no code for sm_75"

# A library's link takes over its dependency's only module, so the dependency's link is never used.
nvcc_link counter_link.o counter.o
plain_library counter counter.o counter_link.o "${SHARED_CUDART[@]}"
plain_library left left.o all.o -lcounter "${SHARED_CUDART[@]}"
plain_program over -lleft
works rdclink check over && silent
computes "1 2" ./over left counter

# Each library has a copy of the module, and keeps it.
plain_library counter counter.o counter_link.o -Wl,-Bsymbolic "${SHARED_CUDART[@]}"
plain_library left left.o counter.o all.o -lcounter "${SHARED_CUDART[@]}"
plain_program twice -lleft
fails rdclink check twice
says "two device links cover counter.cu" libleft.so libcounter.so hint:

# Two copies of a module come to one link, which then has no room for the last module.
plain_library counter counter.o "${SHARED_CUDART[@]}"
plain_program crowded -rdynamic counter.o left.o all.o -lcounter "${SHARED_CUDART[@]}"
fails rdclink check crowded
says "kernels of crowded will fail" "counter.cu" "registers with it twice" hint:
computes error ./crowded left
# A copy that comes last is lost itself, and the loader leads its users to the first.
plain_program roomy -rdynamic left.o counter.o all.o -lcounter "${SHARED_CUDART[@]}"
works rdclink check roomy && silent
computes "1 2" ./roomy left counter

plain_library unlinked right.o "${SHARED_CUDART[@]}"
plain_program host
fails rdclink check host libunlinked.so
says "no device link covers right.cu in libunlinked.so"

for side in one two; do
  cu $side -DNAME=$side "${VISIBLE[@]}" <<'EOF'
#include "case.h"
extern "C" int NAME();
template <int N> __global__ void from_header(int *out) { *out = N; }
int NAME() { return result_of(from_header<1>); }
EOF
  nvcc_link ${side}_link.o $side.o
  plain_library $side $side.o ${side}_link.o "${SHARED_CUDART[@]}"
done
plain_program stubs -lone -ltwo
fails rdclink check stubs
says "share a kernel stub" "from_header<1>" hint:
works rdclink check host libone.so libtwo.so && silent

# The program's device link takes one of a library's two modules.
pure && user middle answer
nvcc_link middle_link.o pure.o middle.o && nvcc_link pure_link.o pure.o
plain_library middle pure.o middle.o middle_link.o "${SHARED_CUDART[@]}"
plain_program whole -lmiddle
works rdclink check whole && silent
computes 42 ./whole middle
plain_program taking pure.o pure_link.o -lmiddle "${SHARED_CUDART[@]}"
fails rdclink check taking
says "the kernels of" "libmiddle.so will fail" "takes the registration of pure.cu"
computes error ./taking middle

# The library that holds a module of the link is not loaded.
plain_library lacking middle.o middle_link.o "${SHARED_CUDART[@]}"
fails rdclink check liblacking.so
says "covers pure.cu, which no loaded binary holds" --no-as-needed

# Without RDC, nvcc gives an extern variable a copy of its own.
unit field -rdc=false -w <<<'extern __device__ int count; RUN(field, count)'
nvcc_link counter_link.o counter.o
plain_program copying -rdynamic counter.o counter_link.o field.o "${STATIC_CUDART[@]}"
fails rdclink check copying
says "code without RDC in copying has its own copy of the device variable count" counter.cu -rdc=true
computes "1 0" ./copying counter field
works library core counter.o field.o
says "warning: code without RDC in field.o has its own copy of the device variable count"
library counter counter.o
works program copying field.o -lcounter
says "in field.o has its own copy" libcounter.so
