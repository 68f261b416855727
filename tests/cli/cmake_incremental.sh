#!/bin/bash
# A device edit three levels down reaches the program, and a second build does nothing.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(deep LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
add_compile_definitions(_GNU_SOURCE NAME=left CALLED=next_count)
add_library(counter SHARED counter.cu)
add_library(left SHARED user.cu)
target_link_libraries(left PRIVATE counter)
add_library(top SHARED top.c)
target_link_libraries(top PRIVATE left)
add_executable(run host.c)
target_link_libraries(run PRIVATE top)
EOF
echo 'int top;' >project/top.c
for GENERATOR in Ninja "Unix Makefiles" "Ninja Multi-Config"; do
  cp "$TESTS/fixtures/counter.cu" project
  rm -rf b
  run=b/run
  [[ $GENERATOR != *Multi* ]] || run=b/Debug/run
  # CMake 4.4 itself changes its link commands between the first configure and the second.
  configure project b
  configure project b
  build b
  build b
  never_says Linking Building
  configure project b
  build b
  never_says Linking Building

  sed -i 's/STEP 1/STEP 10/' project/counter.cu
  build b
  works rdclink check $run && silent
  registers "image: count counter_kernel left_kernel" $run left
  computes 10 $run left
done
