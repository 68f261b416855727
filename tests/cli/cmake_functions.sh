#!/bin/bash
# find_package with rdclink_enable(TARGETS), and rdclink_add_device_link as a step of its own.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(functions LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
find_package(RdcLink 1.0 REQUIRED)
find_package(CUDAToolkit REQUIRED)
rdclink_enable(TARGETS left ${MORE})
add_compile_definitions(_GNU_SOURCE NAME=left CALLED=next_count)

add_library(left SHARED user.cu)
target_link_libraries(left PRIVATE "${COUNTER}")
rdclink_add_device_link(OUTPUT "step/cmake_device_link.o" INPUTS left)
add_executable(run host.c "${CMAKE_CURRENT_BINARY_DIR}/step/cmake_device_link.o")
target_link_libraries(run -Wl,--no-as-needed left CUDA::cudart)
set_target_properties(run PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
EOF
counter
library counter counter.o
options=(-UCMAKE_PROJECT_INCLUDE -DCMAKE_PREFIX_PATH="$BUILD" -DCOUNTER="$PWD/libcounter.so")
for GENERATOR in Ninja "Unix Makefiles"; do
  rm -rf b
  configure project b "${options[@]}"
  build b -v
  same 1 "$(grep -c 'rdclink"\? wrap' out)"
  registers "image: count counter_kernel left_kernel" b/run left
  computes 1 b/run left
  build b
  never_says Linking

  # Only the depfile knows of this one.
  touch libcounter.rdc.a
  build b
  says "Linking device code"
done

fails cmake -S project -B b -DMORE=nothing
says "rdclink_enable: there is no target nothing"
