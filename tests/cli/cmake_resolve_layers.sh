#!/bin/bash
# A resolved static library may call the device code of another, which CMake leaves out of its link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
# Under the policies of 3.17, CMake gives a device link no link options.
cmake_minimum_required(VERSION 3.17)
project(layers LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_compile_definitions(_GNU_SOURCE VALUE=42)
function(resolved name source called)
  add_library(${name} STATIC ${source})
  target_compile_definitions(${name} PRIVATE NAME=${name} CALLED=${called})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
endfunction()
add_library(pure SHARED pure.cu)
resolved(lower counter.cu none)
resolved(upper user.cu next_count lower)
resolved(mixed mixed.cu none lower pure)
# It calls nothing of lower's on the device.
resolved(aloof aloof.cu none lower)

add_executable(run host.c)
target_link_libraries(run PRIVATE -Wl,-u,upper,-u,mixed upper mixed)
set_target_properties(run PROPERTIES ENABLE_EXPORTS ON)
EOF
echo '__device__ int unrelated() { return 1; }' >project/aloof.cu
cat >project/mixed.cu <<'EOF'
#include "case.h"
__device__ int next_count();
__device__ int answer();
__global__ void mixed_kernel(int *out) { *out = answer() + next_count(); }
extern "C" int mixed() { return result_of(mixed_kernel); }
EOF
for GENERATOR in Ninja "Unix Makefiles" "Ninja Multi-Config"; do
  b="buïld $GENERATOR"
  configure project "$b"
  build "$b"
  never_says error warning
  [[ $GENERATOR != *Multi* ]] || b+=/Debug
  registers "image: count counter_kernel mixed_kernel upper_kernel" "$b/run" upper
  computes "1 44 3" "$b/run" upper mixed counter

  plain_program plain -rdynamic -Wl,-u,upper,-u,counter "$b"/lib{upper,lower}.a "${SHARED_CUDART[@]}"
  registers "image: count counter_kernel upper_kernel" ./plain upper
  computes "1 2" ./plain upper counter
  works nm "$b/libaloof.a"
  never_says counter_cu
done
