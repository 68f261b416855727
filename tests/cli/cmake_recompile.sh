#!/bin/bash
# A source that exports nothing keeps its module id when compiled again or edited on the host
# side, and has one for each target.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(again LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_compile_definitions(_GNU_SOURCE)
add_library(first SHARED quiet.cu)
add_library(second SHARED quiet.cu)
add_library(archive STATIC quiet.cu)
add_library(seeded STATIC quiet.cu)
target_compile_options(seeded PRIVATE -frandom-seed=7)
add_executable(run host.c)
target_link_libraries(run -Wl,--no-as-needed first second)
EOF
cat >project/quiet.cu <<'EOF'
#include "case.h"
static __device__ int calls;
static __global__ void kernel(int *out) { *out = ++calls; }
static int unused = result_of(kernel);
EOF
[[ $("$NVCC" --help) == *--frandom-seed* ]] || { skip "this nvcc has no -frandom-seed" && exit 77; }
ids() { for file; do rdclink inspect --json "$file" | grep -o '"id": *"[^"]*"'; done; }

configure project b
build b
never_says warning
before=$(ids b/lib{first.so,second.so,archive.a,seeded.a})
same 4 "$(sort -u <<<"$before" | wc -l)"
[[ $(ids b/libseeded.a) == *00000007* ]] || fail "the project's own seed was replaced"
touch project/quiet.cu
build b --target first second archive seeded
same "$before" "$(ids b/lib{first.so,second.so,archive.a,seeded.a})"
works rdclink check b/run && silent
build b
(($(rdclink cache stats | sed -n 's/^hits: *//p') >= 1)) || fail "the link missed the cache"

echo 'static int on_the_host = result_of(kernel) + 1;' >>project/quiet.cu
build b --target first second
works rdclink check b/run && silent

mkdir legacy
cat >legacy/CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.10)
project(legacy LANGUAGES CXX)
find_package(CUDA REQUIRED)
set(CUDA_SEPARABLE_COMPILATION ON)
cuda_add_library(first SHARED ../project/quiet.cu OPTIONS -arch=sm_90)
EOF
configure legacy old -UCMAKE_CUDA_COMPILER
build old
before=$(ids old/libfirst.so)
touch project/quiet.cu
build old
same "$before" "$(ids old/libfirst.so)"
