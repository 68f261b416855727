#!/bin/bash
# RDCLINK_LTO gives device LTO to a project that asks for none. run --lto sets it for good.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(lto LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_compile_definitions(_GNU_SOURCE NAME=left CALLED=next_count)
add_library(counter SHARED counter.cu)
add_executable(run host.c user.cu)
set_target_properties(run PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(run PRIVATE counter)
add_subdirectory(old)
EOF
mkdir project/old
cat >project/old/CMakeLists.txt <<'EOF'
find_package(CUDA REQUIRED)
set(CUDA_SEPARABLE_COMPILATION ON)
cuda_add_library(old SHARED ../pure.cu OPTIONS -arch=sm_90 -DVALUE=1)
EOF
works rdclink run --lto cmake -G Ninja -S project -B "dé b" -DCMAKE_CUDA_ARCHITECTURES=90
grep -qx RDCLINK_LTO:BOOL=ON "dé b/CMakeCache.txt" || fail "the folder does not remember"
build "dé b" && never_says warning
for file in libcounter.so run old/libold.so; do
  works rdclink inspect "dé b/$file" && says "sm_90, compute_90, lto_90" "its image has device LTO"
done
same "count counter_kernel(int*) left_kernel(int*)" "$(image_symbols "dé b/run")"
counts "1 2" "dé b/run" left counter
