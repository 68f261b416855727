#!/bin/bash
# With clang as the CUDA compiler, the project's own toolkit links, and gets none of clang's flags.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

clang=${CUDA_CLANG:-clang++}
needs "$clang"
project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(outer LANGUAGES C CXX)
add_subdirectory(inner)
add_executable(run host.c)
target_compile_definitions(run PRIVATE _GNU_SOURCE)
target_link_libraries(run left)
EOF
mkdir project/inner
cat >project/inner/CMakeLists.txt <<'EOF'
enable_language(CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(counter SHARED ../counter.cu)
add_library(left SHARED ../user.cu)
target_compile_definitions(left PRIVATE NAME=left CALLED=next_count)
target_link_libraries(left PRIVATE counter)
EOF
if ! "$clang" -x cuda -fsyntax-only --cuda-gpu-arch=sm_90 --cuda-path="$CUDA_ROOT" /dev/null 2>/dev/null; then
  skip "set CUDA_CLANG to a clang++ that supports this toolkit"
  exit 77
fi
configure project b -DCMAKE_CUDA_COMPILER="$clang" -DCUDAToolkit_ROOT="$CUDA_ROOT" \
  -DCMAKE_CUDA_FLAGS="--no-offload-new-driver -Xcuda-ptxas -v"
# Another toolkit, which rdclink would choose by itself.
fake_toolkit 'exit 1'
build b
never_says "nvlink -m64"
registers "image: count counter_kernel left_kernel" b/run left
computes "1 2" b/run left counter
