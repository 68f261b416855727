#!/bin/bash
# Every function of cudart that has a stand-in reaches the right kernel or variable, in each context.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ ! -e $CUDA_LIB/libcudart.so.12 ]] || { skip "the fixture needs the headers of CUDA 13" && exit 77; }
counter "${VISIBLE[@]}" && library counter counter.o
cat >contexts.c <<'EOF'
#include <dlfcn.h>
static void *context;
int enter(void) { return ((int (*)(void **, unsigned, int))dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxCreate_v2"))(&context, 0, 0); }
EOF
plain_library contexts -fPIC -xc contexts.c
plain_program host -lcontexts
export SPY_MANAGED=own_managed
for stream in legacy per-thread; do
  cu routes -std=c++17 -w -DKERNEL=routed -default-stream=$stream "${VISIBLE[@]}" <"$TESTS/fixtures/routes.cu"
  library routes routes.o -lcounter
  for version in 12 13; do
    for steps in "+routes counter" "+counter counter +routes"; do
      # shellcheck disable=SC2086
      SPY_CUDA=$version counts "1 0 1 0 0 1" ./host $steps routes counter enter routes counter
      silent
      sed -n 's/^call 0 //p' .spy/log >>called
    done
  done
done
grep -oP 'X\(\K\w+' "$TESTS/../include/runtime/core/calls.h" | sort >listed
[[ -s listed ]]
same "" "$(sort -u called | comm -13 - listed | xargs)"
