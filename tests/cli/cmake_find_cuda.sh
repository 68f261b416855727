#!/bin/bash
# The FindCUDA module, in a project with old policies and many programs over one library.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.10)
project(legacy LANGUAGES C CXX)
find_package(CUDA REQUIRED)
include_directories(.)
add_definitions(-D_GNU_SOURCE)
set(CMAKE_ENABLE_EXPORTS ON)
set(CUDA_NVCC_FLAGS -gencode arch=compute_80,code=sm_80 "-gencode arch=compute_90,code=sm_90" -Xcompiler -fPIC)
separate_arguments(CUDA_NVCC_FLAGS)
set(CUDA_NVCC_FLAGS_RELEASE -Xfatbin=-compress-all)
set(CUDA_SEPARABLE_COMPILATION ON)
cuda_add_library(pure STATIC pure.cu OPTIONS -DVALUE=42)
add_subdirectory(sub)
cuda_add_executable(first user.cu host.c OPTIONS -DNAME=first -DCALLED=next_count -Xnvlink=-w DEBUG -G)
cuda_add_executable(launcher launcher.cu host.c)
foreach(name second third)
  add_executable(${name} host.c)
endforeach()
set(CUDA_SEPARABLE_COMPILATION OFF)
cuda_add_executable(flagged user.cu host.c OPTIONS -rdc true -DNAME=flagged -DCALLED=answer)
target_link_libraries(flagged pure)
foreach(name first launcher second third)
  target_link_libraries(${name} counter)
endforeach()
EOF
mkdir project/sub
cat >project/sub/CMakeLists.txt <<'EOF'
cuda_add_library(counter SHARED ../counter.cu)
install(TARGETS counter DESTINATION lib)
EOF
cat >project/launcher.cu <<'EOF'
#include "case.h"
__global__ void counter_kernel(int *out);
extern "C" int launcher() { return result_of(counter_kernel); }
EOF
# The path of a script that stands in for nvcc says nothing about the toolkit's libraries.
forwarder scripts/bin/nvcc "$NVCC"
export CUDA_NVCC_EXECUTABLE=$PWD/scripts/bin/nvcc
GENERATOR="Unix Makefiles" configure project b -UCMAKE_CUDA_COMPILER -DCMAKE_BUILD_TYPE=Release
works cat b/CMakeFiles/rdclink/first.options
says -Xnvlink=-w -Xfatbin=-compress-all
never_says -G
build b
same "sm_80, sm_90" "$(image_archs b/first)"
registers "image: count counter_kernel first_kernel" b/first first
registers "image: count counter_kernel" b/third counter
same "answer() flagged_kernel(int*)" "$(image_symbols b/flagged)"
computes "1 2" b/first first counter
computes "1 2" b/launcher launcher counter
computes 42 b/flagged flagged
# FindCUDA itself builds again once it has learnt of the headers.
build b
build b
never_says Linking

# A static library stays fit for a plain host linker.
works nm b/libpure.a
says "T __cudaRegisterLinkedBinary"

works cmake --install b --prefix prefix
[[ -e prefix/lib/libcounter.rdc.a ]] || fail "the companion was not installed"
grep -q libcounter.rdc.a b/install_manifest.txt
same "" "$(dynamic RUNPATH prefix/lib/libcounter.so)"
