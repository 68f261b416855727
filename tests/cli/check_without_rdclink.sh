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

# A library that device-links its own copy of another library's module.
nvcc_link counter_link.o counter.o
plain_library counter counter.o counter_link.o "${SHARED_CUDART[@]}"
plain_library left left.o all.o -lcounter "${SHARED_CUDART[@]}"
plain_program twice -lleft
fails rdclink check twice
says "two device links cover counter.cu" libleft.so libcounter.so hint:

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
