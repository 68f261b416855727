#!/bin/bash
# Kokkos's set-ups, with stand-ins: C++ targets that reach nvcc through a launcher, or through a
# script that is the C++ compiler. Their RDC flag comes from a library that they link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(top C CXX)
if(LAUNCH)
  foreach(step COMPILE LINK)
    set_property(GLOBAL PROPERTY RULE_LAUNCH_${step} "${CMAKE_SOURCE_DIR}/launch ${CMAKE_SOURCE_DIR}/compiler ${CMAKE_CXX_COMPILER}")
  endforeach()
endif()
add_compile_definitions(_GNU_SOURCE)
add_library(counter counter.cpp)
set_target_properties(counter PROPERTIES VERSION 1.0)
set(flags -DFOR_GPU --relocatable-device-code=true -arch=sm_90)
target_compile_options(counter PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
target_link_options(counter PUBLIC "$<$<LINK_LANGUAGE:CXX>:${flags}>")
add_executable(run host.c left.cpp)
target_link_options(run PRIVATE -rdynamic)
target_link_libraries(run counter util)
install(TARGETS counter)
EOF
cp "$TESTS/fixtures/nvcc_wrapper.sh" project/compiler
# shellcheck disable=SC2016
forwarder project/launch env '[[ $3 == "$2" && " $* " == *" -DFOR_GPU "* ]] && exec "$1" "${@:4}"; shift 2'
mv project/counter.{cu,cpp}
# Host code launches a kernel of the library, which CUDA 13 hides by default.
cat >project/left.cpp <<'EOF'
#include "case.h"
__device__ int next_count();
__global__ void counter_kernel(int *out);
__global__ void left_kernel(int *out) { *out = next_count(); }
extern "C" API int left() { return result_of(left_kernel); }
extern "C" API int across() { return result_of(counter_kernel); }
EOF
include=-DCMAKE_PROJECT_INCLUDE=$(rdclink --cmake-include)
verify() {
  build "$1" && never_says warning
  works rdclink check --arch sm_90 "$1/run" && silent
  "${2:-counts}" "1 2 3" "$1/run" left counter across
}

works cmake -G Ninja -S project -B static "$include" -DLAUNCH=ON && verify static computes
[[ $(dynamic NEEDED static/run) != *libcudart* ]] || fail "a static build has lost its runtime"

works cmake -G "Unix Makefiles" -S project -B launched "$include" -DLAUNCH=ON -DBUILD_SHARED_LIBS=ON -DRDCLINK_LTO=ON
verify launched
works rdclink inspect launched/run && says "its image has device LTO"

export CUDA_ROOT
CXX=$PWD/project/compiler works rdclink run cmake -G Ninja -S project -B direct -DBUILD_SHARED_LIBS=ON
verify direct
works cmake --install direct --prefix installed
[[ -n $(find installed -name libcounter.rdc.a) ]] || fail "no companion is installed"
